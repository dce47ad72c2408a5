"""Step 4: list the signs that a value belongs in a slot. `weights.FIT` says what each sign is worth."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from math import log10
from typing import Any

from toolcourse.practice.reading.amounts import added_up, find_amounts
from toolcourse.practice.reading.converting import as_number, convert, shape
from toolcourse.practice.reading.english import BREAKS, DENIALS, PREPOSITIONS, ROLES
from toolcourse.practice.reading.looks import edge_signs, spelling_signs, spellings
from toolcourse.practice.reading.runs import word_classes
from toolcourse.practice.reading.slots import NAMES, Form, Slot
from toolcourse.practice.reading.units import quantity
from toolcourse.practice.reading.values import Value, find_hints, find_options, find_values
from toolcourse.practice.reading.weighing import Signs, weigh
from toolcourse.practice.reading.weights import FIT
from toolcourse.practice.reading.words import (
    WEAK,
    Passage,
    Token,
    abbreviates,
    akin,
    stem,
    stems,
    synonyms,
)

# For each sort of slot: the kinds of value that it wants, and those that it can make do with.
TAKES = {
    "number": ("number", "quote part span ordinal"),
    "date": ("date", "quote name phrase number code"),
    "time": ("time", "date quote name number"),
    "address": ("address", "quote name code phrase tail"),
    "code": ("code", "quote number name address"),
    "formula": ("formula", "quote tail code"),
    "query": ("tail quote whole", "stretch name phrase code"),
    "prose": ("tail quote", "stretch rest name phrase code address"),
    "place": ("quote name", "pair phrase"),
    "unit": ("quote", "name phrase code"),
    "category": ("quote", "name phrase code number"),
    **dict.fromkeys(NAMES, ("quote name", "code address tail phrase")),
    "other": ("quote", "name pair code address tail phrase number date time formula"),
}
SHAPED = "shaped as the schema shows"
HALF_NAMES = ({"first", "name"}, {"last", "name"})
MARKS = {  # what a number may be marked as, and the words of a slot that wants that
    "share": "percent rate",
    "money": "amount price cost total value payment budget dollar",
    "a year": "year",
    "of us": "people person guest party",
}


@dataclass(frozen=True)
class Pick:
    content: Any
    source: str  # where it came from, in words
    value: Value = Value("remembered", 0, -1, "")
    signs: Signs = field(default_factory=dict)
    fit: float = 0  # the signs, weighed
    cued: bool = False  # whether a word beside it points at the slot
    items: tuple["Pick", ...] = ()  # of a list

    def lies_between(self, start: int, end: int) -> bool:
        items = self.items or (self,)
        return start < items[0].value.first and items[-1].value.last < end

    @property
    def clear(self) -> bool:
        """Whether more speaks for the value than that it is a number or a word."""
        evident = self.value.kind in ("option", "code", "address", "date", "time", "quote")
        return self.fit > 0 and (self.cued or evident or bool(self.signs.get("the unit that the slot wants")))


class Judge:
    def __init__(self, form: Form, passage: Passage, origin: str = "the question") -> None:
        self.form, self.passage, self.origin = form, passage, origin
        self.classes = word_classes(passage, form)
        self.shown = {
            str(text).lower(): slot for slot in form.slots for text in slot.options or slot.examples
        }
        self.values = added_up(passage, form, find_values(passage, form, self.classes))
        self.clause = list(accumulate(token.word in ",;:.?!" for token in passage.tokens))
        asking = {self.clause[i] for i, token in enumerate(passage.tokens) if token.stem in form.known}
        self.asking = asking or set(self.clause)
        self.edges = {value: edge_signs(passage, self.classes, value) for value in self.values}
        self.spellings = cache(lambda value: spellings(passage, value))
        self.neighbours = cache(lambda value, step: list(self._neighbours(value, step)))
        dates = sum(token.kind == "date" for token in passage.tokens)
        self.dates_taken = dates <= sum(slot.sort == "date" and slot.required for slot in form.slots)
        self.in_digits = sum(t.kind == "number" and t.text[-1].isdigit() for t in passage.tokens)

    def offers(self, slot: Slot) -> list[Pick]:
        """Every value that the slot could hold, however badly it fits, in the order of the text."""
        if slot.type == "boolean":
            return list(self._switches(slot))
        values = list(find_options(self.passage, slot.options or slot.examples))
        values += find_hints(self.passage, slot.options, self.form.known)
        values += find_amounts(self.passage, slot) if slot.type in ("integer", "number") else []
        picks = []
        for value in values if slot.options else values + self.values:
            if (content := convert(value, slot)) is None or not (signs := self._kind(slot, value, content)):
                continue
            cues = sorted(self._cues(slot, value), key=lambda cue: cue[1])  # the strongest of a sign stays
            signs |= {sign: degree for sign, degree, _ in cues}
            word = max(cues, key=lambda cue: FIT.get(cue[0], 0) * cue[1])[2] if cues else ""
            source = f"from {self.origin}" + (f", beside '{word}'" if word else "")
            if value.kind == "span":
                source += f" (read as {value.text} {value.unit})"
            elif type(content) in (int, float) and content != as_number(value.text):
                source += f" (written there as '{value.text}{' ' * value.unit.isalpha()}{value.unit}')"
            elif value.kind in ("code", "date", "number") and type(content) is str and content != value.text:
                source += f" (written there as '{value.text}')"
            picks.append(Pick(content, source, value, signs, weigh(signs, FIT), bool(word)))
        return sorted(picks, key=lambda pick: pick.value.first)

    def _kind(self, slot: Slot, value: Value, content: Any) -> Signs:
        """What the value itself shows. There are no signs if the slot cannot take its kind."""
        sort = "number" if type(content) in (int, float) else slot.sort
        wanted, bearable = (kinds.split() for kinds in TAKES[sort])
        if value.kind in ("option", "hint"):
            beside = {self.passage.word(value.first - 1), self.passage.word(value.last + 1)}
            if not slot.many and beside & set(map(str, slot.options)):  # "rock paper scissors" picks none
                return {}
            spelt = "one of the slot's options" if slot.options else "one of the slot's examples"
            return {spelt if value.kind == "option" else "a word of one option": 1}
        shown = shape(str(content)) in map(shape, slot.id_examples) or slot.allows(str(content))
        if slot.name in ("letter", "char"):
            return {"the kind that the slot wants": 1} if len(str(content)) == 1 else {}
        if value.kind == "literal":
            return {"the kind that the slot wants": 1, "a list or object, written out": 1}
        if shown and value.kind in ("code", "quote", "number"):
            return {"the kind that the slot wants": 1, SHAPED: 1} | self.edges.get(value, {})
        if value.kind not in wanted + bearable or self._ruled_out(slot, value):
            return {}
        signs: Signs = {
            f"any {value.kind}": 1,
            f"{value.kind} in {sort} slot": 1,
            f"{value.kind} in an optional slot": not slot.required,
            "the kind that the slot wants": value.kind in wanted,
        }
        if sort == "number":
            return signs | self._number(slot, value, content)
        spelt_signs = spelling_signs(slot, value, self.spellings(value))
        return signs | self.edges[value] | self._text(slot, value) | spelt_signs

    def _ruled_out(self, slot: Slot, value: Value) -> bool:
        """Whether the value cannot be meant for the slot, whatever stands around it."""
        first, after = self.passage.tokens[value.first], self.passage.word(value.last + 1)
        if value.kind == "number" and self.form.is_repeated_by(after):
            return not (slot.required or slot.counts or slot.mentions(after))
        if first.text == "one" and slot.type == "string" and self.passage.word(value.first - 2) == "the":
            return True  # "the kitchen one"
        if value.kind == "number" and value.lead == "per":  # "litres per 100 km"
            return slot.name.split("_")[0] != "per"
        if value.lead == "=" and self.passage.tokens[value.first - 2].kind == "formula":
            return True
        if slot.sort == "unit" and slot.type == "string" and slot.is_not_measured_in(value.text):
            return True
        if value.kind == "number":  # the "two" of "Add two numbers"
            return first.text.isalpha() and f" {first.text} {after}" in self.form.tool.description
        if first.kind == "date" and value.first == value.last and value.kind != "part":
            return slot.sort != "date" and self.dates_taken
        if value.kind == "code":
            examples = (example for other in self.form.slots for example in other.id_examples)
            return bool(slot.id_examples) and shape(value.text) in map(shape, examples)
        if value.kind not in ("name", "pair", "phrase", "stretch", "rest"):
            return False
        unlike_id = bool(slot.id_examples or slot.means("number")) and not re.search(
            r"\d|^[A-Z]+$", value.text
        )
        return (
            (value.kind == "pair" and not slot.takes_region)
            or (slot.sort == "code" and unlike_id)
            or (slot.sort == "address" and "email address" in slot.description)
            or bool(self.shown.get(value.text.lower(), slot).options)
            or (slot.sort == "query" and after.isdigit() and not self.form.numeric)  # it is cut short
            or (slot.words in HALF_NAMES and " " in value.text and value.lead != "name")
            or "its" in (value.lead, first.word)
        )

    def _text(self, slot: Slot, value: Value) -> Signs:
        said = {self.passage.tokens[index].stem for index in value.span}
        elsewhere = said <= self.form.sharing.keys() and said.isdisjoint(slot.words | slot.about)
        introduced, lower_case = value.lead in PREPOSITIONS, value.kind == "phrase"
        mixed = "a capital" in self.classes
        bare = lower_case and not (mixed or introduced or self.passage.careless)
        expected = value.kind in ("date", "time") and value.kind in stems(self.form.tool.description)
        return {
            f"{value.kind} in a clause without the tool's words": self.clause[value.first] not in self.asking,
            f"{value.kind} that holds the slot's name": not said.isdisjoint(slot.words),
            f"text after '{value.lead}', in {slot.sort} slot": introduced,
            f"lower case with no preposition before it, in {slot.sort} slot": bare,
            f"{value.kind} for a tool that works on any text": slot.means("text string")
            and len(self.form.missing(())) == 1,
            "words of another slot's description": elsewhere,
            "a date or time, which the description speaks of": expected,
        }

    def _number(self, slot: Slot, value: Value, number: float) -> Signs:
        known_unit = quantity(value.unit)
        mark = known_unit or value.unit
        marked = mark in MARKS and slot.mentions(MARKS[mark]) and slot.name != "years"
        measured = any(abbreviates(value.unit.lower(), word.lower()) for word in slot.units)
        things = value.unit.endswith("s") or stem(value.unit) in stems(self.form.tool.name)
        in_words = self.passage.tokens[value.first].text.isalpha()
        needed = sum(other.required for other in self.form.numeric) or len(self.form.numeric)
        wanted = marked or measured or number != as_number(value.text) or bool(known_unit and slot.any_unit)
        has_unit = wanted or bool(known_unit)
        orders_off = [
            abs(log10(abs(number)) - log10(usual)) for usual in slot.usual if number and not slot.counts
        ]
        return {
            "a unit of another quantity": slot.is_not_measured_in(value.unit),
            "no unit, for a slot with one": not has_unit and bool(slot.quantities),
            "a unit, for a slot with none": has_unit and not (wanted or slot.quantities),
            "far from the numbers that the schema shows": min(max(min(orders_off, default=0) - 0.7, 0), 2),
            "the unit that the slot wants": wanted,
            "a year, for a slot that wants none": value.unit == "a year" and not marked,
            "counts things, as the slot does": things and slot.counts,
            "in words, with enough others in digits": in_words and self.in_digits >= needed,
            "out of range": not slot.schema.get("minimum", number)
            <= number
            <= slot.schema.get("maximum", number),
        }

    def _cues(self, slot: Slot, value: Value) -> Iterator[tuple[str, float, str]]:
        """Words around the value that point at the slot: each sign, its degree, and the word."""
        kind = "number" if value.kind == "number" else "text"
        for side, step in (("before", -1), ("after", 1)):
            for token, nearness in self.neighbours(value, step):
                degree = nearness / self.form.sharing.get(token.stem, 1) ** 0.5
                if slot.is_called(token):
                    yield f"the slot's name {side} the {kind}", degree, token.text
                elif token.stem not in WEAK and not slot.about.isdisjoint(synonyms(token.stem)):
                    yield f"a word of the slot's description {side} the {kind}", degree, token.text
                elif token.stem in self.form.slot_words:
                    yield f"another slot's name {side} the {kind}", degree, ""
                elif token.stem in self.form.sharing and token.stem not in WEAK:
                    yield f"a word of another slot's description {side} the {kind}", degree, ""
        near = {t.stem for step in (-1, 1) for t, nearness in self.neighbours(value, step) if nearness > 0.3}
        if len(slot.words) > 1 and slot.words <= near:
            yield f"the slot's whole name beside the {kind}", 1, ""
        lead = value.lead
        if lead in slot.leads and kind == "text":
            yield "the description has the same word before it", 1, ""
        if slot.sort == "unit":  # "how many feet in 3 miles"
            lead = "from" if lead[-1:].isdigit() else "to" if lead == "many" else lead
        if lead in slot.name.lower().split("_")[:-1] or slot.means(ROLES.get(lead, "")):
            yield "the word before it suits the slot's name", 1, value.lead

    def _neighbours(self, value: Value, step: int) -> Iterator[tuple[Token, float]]:
        """The words on one side, up to a break or another value. Each word in between weakens the next."""
        tokens, nearness = self.passage.tokens, 1.0
        start = value.last + 1 if step > 0 else value.first - 1
        for index in range(start, start + 8 * step, step):
            token = tokens[index] if 0 <= index < len(tokens) else None
            if token and token.word == "," and index == value.first - 1:
                nearness = 0.5  # "the author, Jane Austen"
            elif not token or token.word in BREAKS or token.kind not in ("word", "mark", "operator"):
                return
            yield token, nearness
            if token.kind == "word":
                nearness *= 0.6 if token.stem else 0.5 if step > 0 else 0.95

    def _switches(self, slot: Slot) -> Iterator[Pick]:
        """A boolean is true if the text mentions it, unless a word beside it denies it."""
        general = {*stems(f"{self.form.tool.name} include true false default"), *WEAK}
        own = slot.words - general or slot.words
        described = slot.about - general - set(stems(self.form.tool.description))
        opposites = re.findall(rf"\b{re.escape(slot.name)} or (\w+)", self.form.tool.description)
        for index, token in enumerate(self.passage.tokens):
            # "present or absent", "signed or unsigned"
            opposite = token.word in opposites or (token.word[:2] == "un" and stem(token.word[2:]) in own)
            signs: Signs = {
                "a switch is named": (named := opposite or akin(token.stem, own)),
                "a switch is named in full": opposite or (named and own <= self.passage.meant),
                "a word of a switch's description": token.stem in described,
                "on or off, for a required switch": slot.required
                and token.word in ("on", "off", "true", "false"),
            }
            if any(signs.values()):
                around = {self.passage.word(index + offset) for offset in (-3, -2, -1, 0)}
                around |= {self.passage.word(index + offset) for offset in (1, 2)} & {"off", "false"}
                source = f"from {self.origin}, which mentions '{token.text}'"
                mention = Value("switch", index, index, token.text)
                state = around.isdisjoint(DENIALS) and not opposite
                yield Pick(state, source, mention, signs, weigh(signs, FIT), named)
