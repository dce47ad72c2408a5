"""Step 4: give each slot the value that fits it best, judged by its kind and the words around it."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from toolcourse.practice.conversation import Tool
from toolcourse.practice.reading.slots import EXAMPLE_ID, Slot, slots_of
from toolcourse.practice.reading.values import Passage, Value, convert, find_options, find_values, shape
from toolcourse.practice.reading.words import PREPOSITIONS, WEAK, listed, stem, stems

# What a slot's name says about the kind of value that it takes.
KINDS = {
    "date": "date day when deadline since until",
    "time": "time hour",
    "address": "email url path file filename link address recipient",
    "code": "id code sku number reference key",
    "formula": "expression formula equation",
}
FREE_TEXT = (
    "query question text message content body note comment reason description topic keyword title task"
)
PROPER = "name city location country author artist person company origin destination"
# What a preposition says about the value after it.
ROLES = {
    "from": "source origin start departure initial old min lower",
    "between": "source origin start min lower",
    "to": "target destination end final new max upper recipient arrival",
    "into": "target destination",
    "in": "location city country region place language unit",
    "at": "location place time rate",
    "near": "location city",
    "by": "author artist denominator divisor",
    "about": "topic subject query",
    "under": "max",
    "top": "limit count",
    "first": "limit count",
}
BREAKS = listed(", ; . ? ! and or then but") | {"\n"}
DENIALS = listed("no not without don't never exclude excluding except off disable false non")
REQUIRED_FIT, OPTIONAL_FIT = 1.0, 2.4  # an optional slot is filled only on a clear sign


@dataclass(frozen=True)
class Pick:
    content: Any
    source: str  # where it came from, in words
    value: Value | None = None
    fit: float = 0
    span: frozenset[int] = frozenset()


Row = dict[Slot, Pick]


@dataclass(frozen=True, eq=False)
class Form:
    """A tool, seen as slots to fill."""

    tool: Tool

    @cached_property
    def slots(self) -> list[Slot]:
        return slots_of(self.tool.parameters, self.tool.description)

    @cached_property
    def known(self) -> frozenset[str]:
        summary = re.split(r"\.\s|\n|e\.g|such as|like ", self.tool.description)[0]
        return frozenset(stems(f"{self.tool.name} {summary}")).union(*(slot.words for slot in self.slots))

    @cached_property
    def sharing(self) -> Counter[str]:
        return Counter(word for slot in self.slots for word in slot.words | slot.about)

    def example(self, slot: Slot) -> str:
        """Text that shows how the slot's IDs are written."""
        own = " ".join([slot.description, *slot.examples])
        ids = [other for other in self.slots if other.means(KINDS["code"])] or self.slots
        return own if EXAMPLE_ID.search(own) or ids != [slot] else self.tool.description

    def missing(self, row: Row) -> list[Slot]:
        return [slot for slot in self.slots if slot.required and slot not in row]


@dataclass
class Filler:
    form: Form
    passage: Passage
    origin: str = "the question"
    values: list[Value] = field(init=False)

    def __post_init__(self) -> None:
        self.values = find_values(self.passage, self.form.known)

    def rows(self) -> list[Row]:
        """One row for each call that the passage asks for: "in Oslo and Lima" gives two."""
        offers = [(slot, pick) for slot in self.form.slots for pick in self.offers(slot)]
        offers.sort(key=lambda offer: -offer[1].fit - 0.5 * offer[0].required)
        used: set[int] = set()
        rows = [self._assign(offers, used)]
        while row := self._assign([o for o in offers if self._repeats(*o, rows)], used):
            twins = [
                slot for slot, pick in rows[0].items() if pick.fit < OPTIONAL_FIT and slot.type != "string"
            ]
            if any(slot in row for slot in twins) and not all(slot in row for slot in twins):
                break
            rows.append(row)
        return self._line_up(rows)

    def offers(self, slot: Slot) -> list[Pick]:
        """Every value that could fill the slot, in the order of the text."""
        if slot.type == "boolean":
            return self._switch(slot)
        named = list(find_options(self.passage, slot.options or slot.examples))
        picks = []
        for value in named if slot.options else named + self.values:
            content = convert(value, slot, self.form.example(slot))
            if content is None:
                continue
            cue, word = self._cue(slot, value)
            fit = self._suits(slot, value, content) + cue
            if fit >= (REQUIRED_FIT if slot.required else OPTIONAL_FIT):
                source = f"from {self.origin}" + (f", beside '{word}'" if word else "")
                if (
                    value.kind in ("code", "date", "number")
                    and isinstance(content, str)
                    and content != value.text
                ):
                    source += f" (written there as '{value.text}')"
                picks.append(
                    Pick(self._scaled(slot, value, content), source, value, fit, frozenset(value.span))
                )
        return sorted(picks, key=lambda pick: (not self._is_minuend(pick), min(pick.span)))

    def _is_minuend(self, pick: Pick) -> bool:
        """ "Subtract 2 from 9" names its numbers backwards."""
        return "subtract" in self.form.known and self.passage.word(min(pick.span) - 1) == "from"

    def _scaled(self, slot: Slot, value: Value, content: Any) -> Any:
        percent = self.passage.word(value.last + 1) in ("%", "percent") and slot.type == "number"
        fraction = slot.schema.get("maximum") == 1 or re.search(
            r"decimal|fraction|0 ?(to|and|-) ?1\b|0\.\d", slot.description
        )
        return round(content / 100, 12) if percent and fraction and not slot.options else content

    def _suits(self, slot: Slot, value: Value, content: Any) -> float:
        """How well this kind of value suits the slot, wherever it stands."""
        kind, after = value.kind, self.passage.word(value.last + 1)
        if kind == "option":
            return 4 if slot.options else 3
        if not isinstance(content, str):
            inside = slot.schema.get("minimum", content) <= content <= slot.schema.get("maximum", content)
            fit = 1.5 if inside else 1.1
            if after in ("%", "percent"):
                fit += 1 if slot.mentions("percent rate") else -0.4
            elif slot.means("percent") or (value.text[0] in "$€£" and slot.type == "integer"):
                fit -= 0.1
            if (
                slot.means("year")
                and not slot.name.endswith("s")
                and re.fullmatch(r"(1\d|20)\d\d", value.text)
            ):
                fit += 1.5
            return fit + (1 if slot.means("limit count top") and self._counts(value) else 0)
        if "pattern" in slot.schema and _matches(slot.schema["pattern"], content):
            return 4
        if shape(content) in map(shape, EXAMPLE_ID.findall(self.form.example(slot))):
            return 4 if kind == "code" else 2
        wanted = [
            k for k, words in KINDS.items() if slot.means(words) or slot.schema.get("format") in words.split()
        ]
        if kind in wanted or (kind == "number" and "code" in wanted):
            return {"number": 1.5, "formula": 5}.get(kind, 3)
        if kind == "quote":
            return 2.3
        if wanted and not slot.means("name"):
            return {"name": 0.5, "phrase": -1.5, "code": 1, "tail": 1, "number": -1}.get(kind, -9)
        if slot.means(FREE_TEXT):
            return {"tail": 5, "stretch": 1.9, "name": 1.5, "phrase": 0, "code": 1, "address": 1}.get(
                kind, -9
            )
        if kind == "phrase":
            careless = (
                self.passage.text[:1].islower() or self.passage.text[1:].islower() and not slot.means(PROPER)
            )
            return 1 if careless else -1 if slot.means(PROPER) else 0.5
        return {
            "name": 1.8,
            "code": 1.4,
            "address": 1.2,
            "tail": 1.3,
            "number": -1.5,
            "date": 0,
            "time": 0,
        }.get(kind, -9)

    def _counts(self, value: Value) -> bool:
        """Whether the number counts what the tool returns: "3 books"."""
        following = self.passage.tokens[value.last + 1 : value.last + 4]
        return any(token.stem in self.form.known and token.word.endswith("s") for token in following)

    def _cue(self, slot: Slot, value: Value) -> tuple[float, str]:
        """How strongly the neighbouring words point at the slot, and the word that does so most."""
        tokens, signs = self.passage.tokens, [(0.0, "")]
        for start, step in ((value.first - 1, -1), (value.last + 1, 1)):
            weight = 1.0
            for index in range(start, start + 6 * step, step):
                if not 0 <= index < len(tokens) or tokens[index].word in BREAKS:
                    break
                token = tokens[index]
                if token.kind not in ("word", "mark", "operator"):
                    break
                if token.stem in slot.words or (token.word == slot.name.lower() != "a"):
                    signs.append((2.4 * weight / self.form.sharing.get(token.stem, 1) ** 0.3, token.text))
                elif token.stem in slot.about:
                    signs.append((1.4 * weight / self.form.sharing[token.stem], token.text))
                weight *= 0.5 if token.stem else 0.4 if step == 1 and token.kind == "word" else 0.95
        lead = self._lead(value)
        if lead in slot.name.lower().split("_")[:-1] or slot.means(ROLES.get(lead, "")):
            signs.append((2.1, lead))
        elif lead in PREPOSITIONS and value.kind in ("name", "phrase"):
            signs.append((0.9 if slot.mentions(ROLES.get(lead, "")) else 0.3, ""))
        if value.kind == "name" and all(tokens[i].stem in self.form.known for i in value.span):
            return -1.5, ""
        total = sum(strength for strength, _ in signs)
        return total * (0.4 if value.kind == "stretch" else 1), max(signs)[1]

    def _lead(self, value: Value) -> str:
        before = self.passage.word(value.first - 1)
        return self.passage.word(value.first - 2) if before in ("the", "a", "an", "my") else before

    def _switch(self, slot: Slot) -> list[Pick]:
        """A boolean is true if the text mentions it, unless a word beside it denies it."""
        general = {*stems(self.form.tool.name), *WEAK, stem("include")}
        own = slot.words - general or slot.words
        for index, token in enumerate(self.passage.tokens):
            if token.stem in own or (
                slot.required and token.word in ("on", "off") and token.word in slot.name
            ):
                around = {self.passage.word(index + offset) for offset in (-3, -2, -1)}
                around |= {self.passage.word(index + offset) for offset in (0, 1, 2)} & {"off", "false", "no"}
                source = f"from {self.origin}, which mentions '{token.text}'"
                return [Pick(around.isdisjoint(DENIALS), source, None, 3, frozenset([index]))]
        said = [token.word for token in self.passage.tokens if token.word in ("on", "off", "true", "false")]
        if slot.required and said:
            return [Pick(said[-1] in ("on", "true"), f"from {self.origin}, which says '{said[-1]}'", None, 1)]
        return []

    def _assign(self, offers: list[tuple[Slot, Pick]], used: set[int]) -> Row:
        """Best fit first; each word is used once."""
        row: Row = {}
        for slot, pick in offers:
            if slot in row or (pick.value and not used.isdisjoint(pick.span)):
                continue
            if slot.many:
                others = [p for s, p in offers if s is slot and used.isdisjoint(p.span)]
                pick = self._gather(pick, others)
            row[slot] = pick
            used.update(pick.span if pick.value else ())
        return row

    def _gather(self, best: Pick, others: list[Pick]) -> Pick:
        """The list that the best value stands in."""
        items = [best]
        for item in items:
            for value in [p.value for p in others if p.value and p.value.kind == "option"] + self.values:
                fresh = value and all(p.span.isdisjoint(value.span) for p in items[-50:])
                if value and item.value and fresh and self._listed(item.value, value, loosely=True):
                    found = next((p for p in others if p.value == value), None)
                    if found or isinstance(best.content, str) and value.kind != "option":
                        items.append(
                            found
                            or replace(best, content=value.text, value=value, span=frozenset(value.span))
                        )
        items.sort(key=lambda item: min(item.span, default=0))
        span = frozenset(index for item in items for index in item.span)
        return replace(best, content=[item.content for item in items], span=span)

    def _listed(self, one: Value, other: Value, loosely: bool = False) -> bool:
        """Whether two values are neighbours in a list such as "in Oslo, Lima and in Rome"."""
        one, other = sorted((one, other), key=lambda value: value.first)
        if one.kind != other.kind or other.first - one.last > 6:
            return False
        gap = {token.word for token in self.passage.tokens[one.last + 1 : other.first]}
        echoes = {self._lead(one), self.passage.word(other.last + 1), "the", "a", "also", "then", "for"}
        joined = (
            loosely or "and" in gap or "or" in gap or self.passage.word(other.last + 1) in (",", "and", "or")
        )
        return (loosely and one.kind == "option") or (
            joined and (loosely or bool(gap & BREAKS)) and gap <= {",", "and", "or"} | echoes
        )

    def _repeats(self, slot: Slot, pick: Pick, rows: list[Row]) -> bool:
        """Whether the value is a second one for a slot that is filled already."""
        first = rows[0].get(slot)
        if not (first and first.value and pick.value and first.value.kind == pick.value.kind):
            return False
        earlier = [row[slot] for row in rows if slot in row]
        if any(p.value and self._listed(p.value, pick.value) for p in earlier):
            return True
        low, high = sorted((first.value.first, pick.value.first))
        apart = any(token.word in BREAKS for token in self.passage.tokens[low:high])
        echo = self._lead(first.value) == self._lead(pick.value)
        alike = pick.fit >= first.fit - 0.6 and pick.value.kind not in ("phrase", "name")
        return apart and (alike or (echo and pick.value.kind != "phrase"))

    def _line_up(self, rows: list[Row]) -> list[Row]:
        """Pair each slot's values off in the order of the text; a value said once serves every call."""
        lined: list[Row] = [{} for _ in rows]
        for slot in self.form.slots:
            column = sorted((row[slot] for row in rows if slot in row), key=lambda p: min(p.span, default=0))
            for index, row in enumerate(lined if column else []):
                row[slot] = column[index * len(column) // len(rows)]
        return lined


def _matches(pattern: str, text: str) -> bool:
    try:
        return len(text) < 25 and bool(re.search(pattern, text))
    except re.error:  # JSON Schema's patterns are not all Python's
        return False
