"""Step 2: flatten a JSON schema into slots, one for each value that a call can hold."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from toolcourse.practice.conversation import Schema, Tool
from toolcourse.practice.reading.english import ACTING, FILLERS, PREPOSITIONS, QUANTITIES, READING
from toolcourse.practice.reading.units import as_unit, quantity
from toolcourse.practice.reading.words import WEAK, Token, akin, stem, stems, synonyms

MAX_DEPTH = 6
MAX_SLOTS = 200
LOOKS = WEAK.union(stems(READING)) - set(stems(f"{ACTING} use"))
EXAMPLE_ID = re.compile(r"\b[A-Za-z]{1,12}(?:-[A-Z]{1,12}){0,3}[-_]?\d{2,}\b")

# What a slot's name or format says about the sort of text that it takes. The first match counts.
SORTS = {
    "formula": "expression formula equation function",
    "query": "query question",
    "date": "date day deadline month",
    "code": "id code sku number reference",
    "time": "time hour",
    "address": "email url uri path file filename link address recipient",
    "place": "city location country state origin destination",
    "unit": "unit currency format",
    "category": "type category genre style kind method mode level",
    "language": "language",
    "person": "author artist person user username owner member",
    "proper": "name company",
    "prose": "text message content body note comment reason description topic keyword title task subject "
    "sentence summary",
}
NAMES = ("language", "person", "proper")

Path = tuple[str | int, ...]  # 0 stands for "each item of this list of objects"


@dataclass(frozen=True, eq=False)
class Slot:
    path: Path
    schema: Schema  # of one item, if the slot is a list
    description: str
    required: bool
    many: bool = False
    id_examples: tuple[str, ...] = ()
    leads: frozenset[str] = frozenset()  # the prepositions that the descriptions put before its value
    any_unit: bool = False  # another slot says which

    @property
    def name(self) -> str:
        return ".".join(part for part in self.path if isinstance(part, str))

    @cached_property
    def type(self) -> str:
        return str(self.schema.get("type", "any"))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(stems(self.name))

    @cached_property
    def about(self) -> frozenset[str]:
        return frozenset(stems(self.description)) - self.words

    @cached_property
    def options(self) -> list[Any]:
        return [self.schema["const"]] if "const" in self.schema else list(self.schema.get("enum", []))

    @cached_property
    def examples(self) -> list[str]:
        """Values that the schema shows, in quotes or after "e.g."."""
        found = re.findall(r"""(?<!\w)['"]([^'"]{1,40})['"]""", self.description)
        for run in re.findall(
            r"(?i)(?:e\.g\.?|such as|for example|like|either|one of|can be|default(?:s to| is))([^.)]*)",
            self.description,
        ):
            found += [part.removesuffix("etc").strip(" :'\"") for part in re.split(r",| or ", run)]
        found += [*self.schema.get("examples", []), self.schema.get("default")]
        texts = (text for text in found if isinstance(text, str) and text not in ("any", "all", "none"))
        return [text for text in texts if re.search(r"\w", text)]

    @cached_property
    def usual(self) -> list[float]:
        """The numbers that the schema shows, zero aside."""
        shown = re.findall(
            r"(?<![\w^.])\d{1,9}(?:\.\d+)?", f"{self.description} {self.schema.get('default')}"
        )
        return [number for number in map(float, shown) if number]

    @cached_property
    def sort(self) -> str:
        hint = "email" if self.name == "to" else self.schema.get("format", "")
        named, opening = set(stems(f"{self.path[-1]} {hint}")), set(stems(self.description)[:2])
        sorts = [sort for sort, words in SORTS.items() if named & set(stems(words))]
        described = ("place", "date", *NAMES, "category")
        sorts += [sort for sort in described if opening & set(stems(SORTS[sort]))]
        return next(iter(sorts), "other")

    @cached_property
    def units(self) -> list[str]:
        """The words that may name the slot's unit: the last of its name, and those after "in" or in brackets."""
        if self.any_unit:
            return []
        shown = re.findall(r"(?i)(?:\bin |\()(\S+(?: \S+)?)", self.description)
        words = [as_unit(word.strip(".,()")) for words in shown for word in words.split()]
        words.append(self.name.lower().split("_per_")[0].split("_")[-1])
        return [word for word in words if word and word not in FILLERS]

    @cached_property
    def quantities(self) -> set[str]:
        named = {name for name, words in QUANTITIES.items() if self.means(words)}
        return {*map(quantity, self.units)} - {""} or named

    @cached_property
    def counts(self) -> bool:
        return self.means("limit count top quantity number num") or self.schema.get("default") == 1

    @cached_property
    def takes_fraction(self) -> bool:
        """Whether 5% is 0.05 here. It is for a rate whose description does not speak of percent."""
        if self.type != "number" or "maximum" in self.schema:
            return self.schema.get("maximum") == 1
        rate = "rate" in self.description and not re.search("percent|%|100", self.name + self.description)
        return rate or bool(re.search(r"decimal|fraction|\b0 ?(to|and|-) ?1\b|\b0\.\d", self.description))

    @cached_property
    def takes_region(self) -> bool:
        """Whether "Portland, Oregon" is one value here."""
        shown = (
            any("," in example for example in self.examples)
            or self.mentions("state country")
            and self.means("city")
        )
        return shown or self.means("location address place destination origin")

    def allows(self, text: str) -> bool:
        """Whether the slot has a pattern, and the text matches it."""
        try:
            return (
                "pattern" in self.schema and len(text) < 25 and bool(re.search(self.schema["pattern"], text))
            )
        except re.error:  # JSON Schema's patterns are not all Python's
            return False

    def is_not_measured_in(self, unit: str) -> bool:
        return bool(self.quantities) and quantity(unit) not in {"", *self.quantities}

    def is_called(self, token: Token) -> bool:
        return akin(token.stem, self.words) or token.word == self.name.lower() != "a"

    def means(self, words: str) -> bool:
        return not self.words.isdisjoint(stems(words))

    def mentions(self, words: str) -> bool:
        return self.means(words) or not self.about.isdisjoint(stems(words))


class Form:
    """A tool, seen as slots to fill."""

    def __init__(self, tool: Tool) -> None:
        self.tool, root = tool, tool.parameters
        found = list(islice(_walk(_resolve(root, root), root, (), True, tool.description, ()), MAX_SLOTS))
        slots = [slot for slot in found if slot.type != "group"]
        self.groups = [
            slot for slot in found if slot.type == "group" and slot.required and 0 not in slot.path
        ]
        # An example ID in the tool's description is about its only ID, if it has just one.
        ids = [slot for slot in slots if slot.sort == "code"] or slots
        shown = [
            " ".join([s.description, *s.examples, tool.description if ids == [s] else ""]) for s in slots
        ]
        any_unit = any(
            re.fullmatch(r"(from|source|input)_?units?|units?_?from", s.name.lower()) for s in slots
        )
        self.slots = [
            replace(
                slot,
                id_examples=tuple(EXAMPLE_ID.findall(text)),
                leads=_leads(slot, tool.description),
                any_unit=any_unit,
            )
            for slot, text in zip(slots, shown, strict=True)
        ]
        summary = re.split(r"[.:]\s|\n|e\.g|such as|like ", tool.description)[0]
        # The tool's own words say what to do, so they are not values.
        own = stems(
            " ".join([tool.name, summary, summary.replace("-", ""), *(slot.name for slot in self.slots)])
        )
        self.known = frozenset(other for word in own for other in synonyms(word))
        named, described = stems(tool.name)[:1], stems(tool.description)[:1]
        self.verbs = {*named, *described}
        # A name opens with a verb if the description says "Lock a door" or "… wants to lock a door".
        is_verb = named == described or f" to {tool.name.split('_')[0]} " in tool.description
        reads = not is_verb and bool(LOOKS.intersection(described))  # `book_search` books nothing
        self.acts = not reads and not self.verbs.isdisjoint(stems(ACTING))
        self.may_act = self.acts or (is_verb and LOOKS.isdisjoint(named))
        self.slot_words = {word for slot in self.slots for word in slot.words}
        self.sharing = Counter(word for slot in self.slots for word in slot.words | slot.about)

    @property
    def numeric(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.type in ("integer", "number")]

    def is_repeated_by(self, word: str) -> bool:
        """Whether a number before the word may count calls: "3 times", or "3 coins" for `flip_coin`."""
        noun = self.tool.name.partition("_")[2].split("_")[-1]
        return word == "times" or (stem(word) == stem(noun) != "" and not noun.endswith("s"))

    def missing(self, filled: Collection[Slot]) -> list[Slot]:
        return [slot for slot in self.slots if slot.required and slot not in filled]


def _leads(slot: Slot, description: str) -> frozenset[str]:
    """In "the height of a tree in a park", "of" leads to `tree`. So does "to" in "The park to go to"."""
    found, lead = set(slot.description.split(".")[0].split()[-1:]), ""
    own = slot.words.difference(stems("name type number id"))
    for word in re.findall(r"\w+|[.,]", description[:300].lower()):
        lead = word if word in PREPOSITIONS or word in ".," else lead
        found |= {lead} if stem(word) in own else set()
    return PREPOSITIONS & found


def _walk(
    node: Schema, root: Schema, path: Path, required: bool, docstring: str, within: tuple[int, ...]
) -> Iterator[Slot]:
    within = (*within, id(node.get("properties")))  # a recursive schema is entered only once
    for name, raw in node.get("properties", {}).items():
        child = _resolve(raw, root)
        many = child.get("type") == "array"
        item = _resolve(child.get("items"), root) if many else child
        needed = required and name in node.get("required", [])
        if item.get("properties") and id(item["properties"]) not in within and len(path) < MAX_DEPTH:
            yield Slot((*path, name), {"type": "group"}, "", needed, many)
            yield from _walk(item, root, (*path, name, 0) if many else (*path, name), needed, "", within)
            continue
        line = re.search(rf"^\s*{re.escape(name)}(?: \(.*?\))?: (.*)", docstring, re.MULTILINE)
        description = child.get("description") or (line[1] if line else "")
        yield Slot((*path, name), item, str(description), needed, many)


def _resolve(node: Any, root: Schema) -> Schema:
    """Follow references, and take the first alternative that is not null."""
    for _ in range(MAX_DEPTH):
        if not isinstance(node, dict):
            return {}
        node = dict(node)
        if isinstance(node.get("type"), list):
            node["nullable"] = "null" in node["type"]
            node["type"] = next((kind for kind in node["type"] if kind != "null"), "null")
        target: Any = root
        if "$ref" in node:
            for key in node.pop("$ref").split("/")[1:]:
                target = target.get(key) if isinstance(target, dict) else None
        elif choices := node.pop("anyOf", None) or node.pop("oneOf", None) or node.pop("allOf", None):
            real = [choice for choice in choices if isinstance(choice, dict) and choice.get("type") != "null"]
            target = {**(real[0] if real else {}), "nullable": len(real) < len(choices)}
        else:
            break
        node = {**target, **node} if isinstance(target, dict) else node
    return dict(node)


def nest(rows: list[dict[Slot, Any]], groups: list[Slot]) -> dict[str, Any]:
    """Build a call's arguments. Each row adds an item to any list of objects."""
    arguments: dict[str, Any] = {}
    for row in rows:
        items: dict[Path, dict[str, Any]] = {}
        for slot, value in row.items():
            place: Any = arguments
            for depth, key in enumerate(slot.path[:-1], start=1):
                if key != 0:
                    place = place.setdefault(key, [] if slot.path[depth] == 0 else {})
                    continue
                if slot.path[:depth] not in items:
                    place.append(items.setdefault(slot.path[:depth], {}))
                place = items[slot.path[:depth]]
            place[slot.path[-1]] = value
    for group in groups:  # a required object is sent even if it is empty
        place = arguments
        for key in group.path[:-1]:
            place = place[key]
        place.setdefault(group.path[-1], [] if group.many else {})
    return arguments
