"""Faults among tools that are offered to a model together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from toolcourse.linter.anatomy import Anatomy
from toolcourse.linter.findings import Fault
from toolcourse.linter.wording import telling_words, words

_MOST_TOOLS = 128
# As verbs these all mean "get". Several tell something as nouns: "a video's views".
_EMPTY_VERBS = frozenset(
    telling_words(
        "access calculate check compute consult determine display examine fetching finding getting giving "
        "inspect load locate looking obtain provide pull query read report retrieving returning searching "
        "see show tell view"
    )
)
_BEFORE_A_VERB = ("", "and", "can", "function", "or", "to", "tool", "will")


def toolbox_faults(tools: Sequence[Anatomy]) -> Iterator[tuple[Anatomy, Fault]]:
    named: dict[str, Anatomy] = {}
    for tool in tools:
        if tool.name in named:
            if named[tool.name] is tool:
                message = "The tool is listed twice, and Anthropic refuses such a request. List it once."
            else:
                message = (
                    "Another tool has this name. Anthropic refuses the request; elsewhere the last one runs, "
                    "whichever the model meant. Give each a name of its own."
                )
            yield tool, ("duplicate-name", message)
        named.setdefault(tool.name, tool)
    if len(tools) > _MOST_TOOLS:
        message = (
            f"OpenAI refuses a request with more than {_MOST_TOOLS} tools, and here are {len(tools)}. "
            "Offer only those that a question needs."
        )
        yield tools[_MOST_TOOLS], ("too-many-tools", message)
    for tool, twin in _look_alikes(list(named.values())):
        message = (
            f"It reads almost like `{twin.name}`, so the model may choose either. "
            "Say in each description how it differs from the other, or merge them."
        )
        yield tool, ("look-alike-tools", message)


def _look_alikes(tools: list[Anatomy]) -> Iterator[tuple[Anatomy, Anatomy]]:
    """Pairs whose descriptions have the same telling words in the same order, give or take one."""
    by_words: defaultdict[tuple[str, ...], list[Anatomy]] = defaultdict(list)
    for tool in tools:
        by_words[_told(tool.description)].append(tool)
    for told, group in by_words.items():
        for tool in group:
            # An opening verb is not a word to spare: "Update the address" is unlike "Get the address".
            first = int(bool(_told(" ".join(words(tool.description)[:1]))))
            shorter = [told[:i] + told[i + 1 :] for i in range(first, len(told))] if len(told) > 2 else []
            near = [by_words[key][0] for key in shorter if key in by_words]
            twins = [other for other in (group[0], *near) if other is not tool and tool.description]
            for twin in twins:
                if not _refers_to(tool, twin) and not _refers_to(twin, tool):
                    yield tool, twin
                    break


def _told(description: str) -> tuple[str, ...]:
    """Its telling words, each once, less any empty verb."""
    stems = [
        stem
        for before, word in pairwise(["", *words(description)])
        for stem in telling_words(word)
        if not (stem in _EMPTY_VERBS and before in _BEFORE_A_VERB)
    ]
    return tuple(dict.fromkeys(stems))


def _refers_to(tool: Anatomy, other: Anatomy) -> bool:
    return "_" in other.name and other.name in tool.description
