"""Step 3: find the stretches of a text that could be values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any

from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.words import (
    ARITHMETIC,
    ASKING,
    POINTERS,
    PREPOSITIONS,
    ROLES,
    WEAK,
    Passage,
    Token,
    listed,
    stem,
    stems,
    tokenize,
)

LABELS = listed("word string text phrase sentence term name")
INSIDE_NAMES = listed("of the de la le da van von in a to - &")
SYMBOLS = {stem(name): words.split()[0] for name, words in ARITHMETIC.items()} | {"power": "**"}
PADDING = PREPOSITIONS | listed("a an the this that my me some is are and or please pls called named - up")


@dataclass(frozen=True)
class Value:
    kind: str  # a token's kind, or name, pair, phrase, stretch, tail, whole, formula, option
    first: int  # token positions
    last: int
    text: str
    lead: str = ""  # the word before it, articles aside
    unit: str = ""  # of a number: percent, money or year

    @property
    def span(self) -> range:
        return range(self.first, self.last + 1)

    def is_like(self, other: "Value") -> bool:
        kinds = {self.kind, other.kind}
        return len(kinds) == 1 or ("option" in kinds and kinds <= {"option", "name", "phrase", "quote"})


def _value(passage: Passage, kind: str, first: int, last: int) -> Value:
    text, unit = passage.text[passage.tokens[first].start : passage.tokens[last].end], ""
    if kind == "number":
        text = passage.word(first)
        unit = (
            "money" if re.match("-?[$€£]", text) else "year" if re.fullmatch(r"(1[5-9]|20)\d\d", text) else ""
        )
        unit = "percent" if passage.word(last + 1) in ("%", "percent") else unit
    lead = passage.word(first - 1 - (passage.word(first - 1) in ("the", "a", "an", "my")))
    return Value(
        kind, first, last, text[1:-1] if kind == "quote" else re.sub(r"['’]s$", "", text), lead, unit
    )


def find_values(passage: Passage, form: Form) -> list[Value]:
    tokens = passage.tokens
    plain = [
        _value(passage, t.kind, i, i)
        for i, t in enumerate(tokens)
        if t.kind not in ("word", "mark", "operator")
    ]
    names = list(_names(passage, form))
    named = {index for value in names for index in value.span}
    spoken_for = form.known.union(stems(ASKING), [""])
    free = {i for i, token in enumerate(tokens) if token.kind == "word" and token.stem not in spoken_for}
    # In "the word banana", only "banana" is the value.
    free -= {i for i in free if passage.word(i) in LABELS and passage.word(i - 1) == "the" and i + 1 in free}
    texts = (v for v in _texts(passage, form, free) if v.kind != "stretch" or not named.issuperset(v.span))
    options = {i for slot in form.slots for value in find_options(passage, slot.options) for i in value.span}
    names = [name for name in names if not options.issuperset(name.span)]
    return [*plain, *names, *_phrases(passage, free - named - options), *texts, *find_formulas(passage)]


def _names(passage: Passage, form: Form) -> Iterator[Value]:
    """Runs of capitalised words, such as "Rio de Janeiro", with a model number if no slot wants one."""
    tokens, known = passage.tokens, form.known
    shouted = passage.text.isupper() and len(tokens) > 2
    numbered = not any(slot.type != "string" or slot.sort in ("code", "date") for slot in form.slots)

    def capital(index: int) -> bool:
        token = tokens[index]
        if token.kind in ("code", "number") and index > 1 and tokens[index - 1].text.istitle():
            return (numbered or token.kind == "code") and tokens[index - 1].stem not in known
        if token.kind != "word" or token.text.islower() or token.word == "i" or shouted:
            return False
        if passage.word(index - 1) not in ("", ".", "?", "!", "\n"):
            return True
        # Any sentence starts with a capital, so its first word needs another sign of being a name.
        alone = (
            passage.word(index + 1) in ("", ".", "?", ",", "and", "is") or token.word != token.text.lower()
        )
        continues = index + 1 < len(tokens) and tokens[index + 1].text.istitle()
        return bool(token.stem) and token.stem not in known | WEAK and (alone or continues)

    runs: list[list[int]] = []
    for index in filter(capital, range(len(tokens))):
        gap = [token.word for token in tokens[runs[-1][-1] + 1 : index][:3]] if runs else ["."]
        if INSIDE_NAMES.issuperset(gap) and gap not in (["in"], ["to"]) and len(gap) < 3:
            runs[-1].append(index)
        else:
            runs.append([index])
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        yield _value(passage, "name", run[0], run[-1])
        if run[1:2] == [run[0] + 1] and tokens[run[0]].stem in known:
            yield _value(passage, "name", run[1], run[-1])  # "Planet Mars", for a tool about planets
        if following and following[0] == run[-1] + 2 and passage.word(run[-1] + 1) == ",":
            yield _value(passage, "pair", run[0], following[-1])  # "Portland, Oregon"


def _phrases(passage: Passage, free: set[int]) -> Iterator[Value]:
    """Runs of the words that are left. "Its city" points at a value, and is not one."""
    joints = {i + 1 for i in free if passage.word(i + 1) == "-" and i + 2 in free}
    for _, group in groupby(enumerate(sorted(free | joints)), key=lambda pair: pair[1] - pair[0]):
        run = [index for _, index in group]
        vague = all(passage.tokens[index].stem in WEAK for index in run)
        if not vague and passage.word(run[0] - 1) not in POINTERS - {"it", "this"} | {"who", "your"}:
            yield _value(passage, "phrase", run[0], run[-1])


def _texts(passage: Passage, form: Form, free: set[int]) -> Iterator[Value]:
    """Free text: what follows a colon, the stretches between the tool's own words, or the whole question."""
    tokens = passage.tokens
    for index, token in enumerate(tokens[:-1]):
        if token.word in (":", "saying", "says") and tokens[index + 1].kind not in ("quote", "mark"):
            yield _value(passage, "tail", index + 1, len(tokens) - 1)
            break
    if tokens and not any(
        t.stem in stems(f"{form.tool.name.split('_')[0]} search find look") for t in tokens
    ):
        # It claims one token only, which leaves the other words to other slots.
        yield replace(_value(passage, "whole", 0, len(tokens) - 1), last=0)

    if any(slot.sort == "query" for slot in form.slots):  # "search for refunds" may name the tool's own topic
        free = free | {
            i for i in range(len(tokens)) if passage.word(i - 1) in ("for", "about") and tokens[i].stem
        }

    def divides(index: int) -> bool:
        token = tokens[index]
        if token.word in PREPOSITIONS or token.word == "top":
            others = (slot for slot in form.slots if slot.sort not in ("prose", "query"))
            ahead = (
                t.stem in form.known or t.kind in ("date", "time") for t in tokens[index + 1 : index + 4]
            )
            role = ROLES.get(token.word, "")
            return any(slot.means(role) for slot in others) or any(ahead) or passage.word(index - 1) == "and"
        labels = any(token.stem in slot.words for slot in form.slots)
        return labels or token.word in ",.;:?!" or token.kind in ("quote", "address", "date", "time")

    asked = next((index for index, token in enumerate(tokens) if token.stem in form.known), None)
    if asked is None:
        return
    for is_divider, group in groupby(
        range(asked if max(free, default=0) > asked else 0, len(tokens)), key=divides
    ):
        run = [i for i in group if tokens[i].kind == "word" and tokens[i].word not in PADDING]
        run = [
            i for i in run if i in free or (i > asked and (not tokens[i].stem or passage.word(i - 1) == "to"))
        ]
        if not is_divider and any(index in free and tokens[index].stem not in WEAK for index in run):
            yield _value(passage, "stretch", run[0], run[-1])


def find_formulas(passage: Passage) -> Iterator[Value]:
    """Arithmetic for a tool that takes it whole: "3 times 4" becomes "3 * 4"."""

    def symbol(token: Token) -> str:
        if token.word in ("squared", "cubed"):
            return "** 2" if token.word == "squared" else "** 3"
        if token.kind == "number" or token.word in ("(", ")", "+", "-", "*", "/", "**", "^", "%"):
            return token.word
        return SYMBOLS.get(token.stem, "")

    # "Add 1, 2 and 3" and "multiply 3 by 4" name the operation first.
    words = " ".join(symbol(token) or token.word for token in passage.tokens)
    if match := re.fullmatch(
        r"[^\d]*([+*/]) (?:of |up |together )?(-?[\d.]+(?:(?: ,| and| by)+ -?[\d.]+)+)\D*", words
    ):
        spelt = re.sub("(?: ,| and| by)+", f" {match[1]}", match[2])
        yield replace(_value(passage, "formula", 0, len(passage.tokens) - 1), text=spelt)
    parts = [(i, symbol(t)) for i, t in enumerate(passage.tokens) if t.word not in ("by", "to", "the", "of")]
    for is_formula, group in groupby(parts, key=lambda part: bool(part[1])):
        places, symbols = zip(*group, strict=True)
        spelt = " ".join(symbols)
        if is_formula and re.fullmatch(r"[-(\d.].*[-+*/^%].*[\d)]", spelt):
            written = _value(passage, "formula", places[0], places[-1])
            yield replace(written, text=spelt) if re.search("[a-zA-Z×÷]", written.text) else written


def find_options(passage: Passage, options: list[Any]) -> Iterator[Value]:
    """The places where the text names one of an enum's options, in any form of the words."""
    said = [token.stem or token.word.strip("'\"“”‘’`") for token in passage.tokens]
    places = [index for index, word in enumerate(said) if word != "-"]
    for option in map(str, options):
        wanted = _spelling(option)
        for at, index in enumerate(places):
            run = places[at : at + len(wanted)]
            token = passage.tokens[index]
            exact = token.kind != "word" and said[index] == option.lower()
            if exact or (token.kind == "date" and len(option) > 2 and token.word.startswith(option.lower())):
                yield replace(_value(passage, "option", index, index), text=option)
            # The word "a" is not the option "A".
            elif (
                wanted
                and tuple(said[i] for i in run) == wanted
                and (token.stem or run[1:] or token.text == option)
            ):
                yield replace(_value(passage, "option", index, run[-1]), text=option)


@lru_cache(maxsize=5_000)
def _spelling(option: str) -> tuple[str, ...]:
    return tuple(t.stem or t.word for t in tokenize(option.replace("_", " ")) if t.word != "-")
