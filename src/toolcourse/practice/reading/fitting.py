"""Step 4: list the signs that a value belongs in a slot. `weights.FIT` says what each sign is worth."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from toolcourse.practice.reading.converting import convert, shape
from toolcourse.practice.reading.slots import Form, Slot
from toolcourse.practice.reading.values import Value, find_options, find_values
from toolcourse.practice.reading.weights import FIT
from toolcourse.practice.reading.words import (
    BREAKS,
    PREPOSITIONS,
    ROLES,
    WEAK,
    Passage,
    Token,
    listed,
    stem,
    stems,
)

Signs = dict[str, float]  # how far each sign holds, mostly from 0 to 1

# For each sort of slot: the kinds of value that it wants, and those that it can make do with.
TAKES = {
    "number": ("number", "quote"),
    "date": ("date", "quote name number code"),
    "time": ("time", "date quote name number"),
    "address": ("address", "quote name code phrase tail"),
    "code": ("code", "quote number name address"),
    "formula": ("formula", "quote tail"),
    "query": ("tail quote whole", "stretch name code"),
    "prose": ("tail quote", "stretch name phrase code address"),
    "place": ("quote name", "pair phrase"),
    "proper": ("quote name", "pair code address tail phrase"),
    "other": ("quote", "name pair code address tail phrase number date time formula"),
}
UNITS = {"percent": "percent rate", "money": "amount price cost total value payment", "year": "year"}
BEFORE_VERBS = listed("i you we he she they who that will can should")
GENERAL = listed("""next last first best most more main good way kind type name names amount list set go going made
    held found different same certain available possible""")
DENIALS = listed("no not without don't never exclude excluding except off disable false non")


def weigh(signs: Signs, weights: dict[str, float]) -> float:
    return sum(weights.get(sign, 0) * degree for sign, degree in signs.items())


@dataclass(frozen=True)
class Pick:
    content: Any
    source: str  # where it came from, in words
    value: Value = Value("remembered", 0, -1, "")
    signs: Signs = field(default_factory=dict)
    fit: float = 0  # the signs, weighed
    cued: bool = False  # whether a word beside it points at the slot

    @property
    def clear(self) -> bool:
        """Whether more speaks for the value than that it is a number or a word."""
        evident = self.value.kind in ("option", "code", "address", "date", "time", "quote")
        return self.fit > 0 and (self.cued or evident or bool(self.signs.get("the unit that the slot wants")))


class Judge:
    def __init__(self, form: Form, passage: Passage, origin: str = "the question") -> None:
        self.form, self.passage, self.origin = form, passage, origin
        self.values = find_values(passage, form)
        self.in_digits = sum(t.kind == "number" and t.text[-1].isdigit() for t in passage.tokens)

    def offers(self, slot: Slot) -> list[Pick]:
        """Every value that the slot could hold, however badly it fits, in the order of the text."""
        if slot.type == "boolean":
            return list(self._switches(slot))
        values = list(find_options(self.passage, slot.options or slot.examples))
        picks = []
        for value in values if slot.options else values + self.values:
            if (content := convert(value, slot)) is None or not (signs := self._kind(slot, value, content)):
                continue
            cues = sorted(self._cues(slot, value), key=lambda cue: cue[1])  # the strongest of a sign stays
            signs |= {sign: degree for sign, degree, _ in cues}
            word = max(cues, key=lambda cue: FIT.get(cue[0], 0) * cue[1])[2] if cues else ""
            source = f"from {self.origin}" + (f", beside '{word}'" if word else "")
            if value.unit == "percent" and type(content) in (int, float) and slot.takes_fraction:
                content = round(content / 100, 12)
                source += f" (written there as '{value.text}%')"
            elif value.kind in ("code", "date", "number") and type(content) is str and content != value.text:
                source += f" (written there as '{value.text}')"
            picks.append(Pick(content, source, value, signs, weigh(signs, FIT), bool(word)))
        return sorted(picks, key=lambda pick: pick.value.first)

    def _kind(self, slot: Slot, value: Value, content: Any) -> Signs:
        """What the value itself shows. There are no signs if the slot cannot take its kind."""
        sort = "number" if type(content) in (int, float) else slot.sort
        wanted, bearable = TAKES[sort]
        signs: Signs = {"the slot is optional": not slot.required}
        if value.kind == "option":
            return signs | {"one of the slot's options" if slot.options else "one of the slot's examples": 1}
        shown = shape(str(content)) in map(shape, slot.id_examples) or slot.allows(str(content))
        if value.kind == "literal" or (shown and value.kind in ("code", "quote", "number")):
            return signs | {"the kind that the slot wants": 1, "shaped as the schema shows": 1}
        if value.kind not in f"{wanted} {bearable}".split():
            return {}
        signs |= {"the kind that the slot wants": value.kind in wanted.split(), f"any {value.kind}": 1}
        if sort == "number":
            return signs | self._number(slot, value, content)
        return signs | {f"{value.kind} in {sort} slot": 1} | self._wording(slot, value)

    def _wording(self, slot: Slot, value: Value) -> Signs:
        passage, known = self.passage, self.form.known
        tokens = passage.tokens[value.first : value.last + 1]
        words = {token.stem for token in tokens}
        before, after = passage.word(value.first - 1), passage.word(value.last + 1)
        loose = value.kind == "phrase"
        return {
            "a name that holds the slot's name": value.kind == "name" and bool(words & slot.words),
            "a name made of the tool's words": value.kind == "name" and words <= known,
            "starts with a word of the tool's": value.kind != "quote" and tokens[0].stem in known,
            "stands before a word of the tool's": loose and stem(after) in known,
            "starts with a general word": loose and tokens[0].word in GENERAL,
            "holds a verb's ending": loose and any(token.word.endswith(("ed", "ly")) for token in tokens),
            "stands where a verb would": before in BEFORE_VERBS or (loose and after in ("a", "an", "the")),
            "starts a sentence": value.kind != "whole" and before in ("", ".", "?"),
            "words typed without capitals": loose and passage.careless,
            "a place with its region": value.kind == "pair" and slot.means("location address"),
            "goes on a list, for an optional slot": not slot.required and before in (",", "and"),
            "words after a preposition": value.lead in PREPOSITIONS,
            "words after a number": value.lead[-1:].isdigit() and not slot.required,
        }

    def _number(self, slot: Slot, value: Value, number: float) -> Signs:
        suits = bool(value.unit) and slot.mentions(UNITS[value.unit]) and slot.name != "years"
        after, known = self.passage.tokens[value.last + 1 : value.last + 3], self.form.known
        counts = not value.unit and any(t.stem and (t.word[-1] == "s" or t.stem in known) for t in after)
        beside = self.passage.tokens[max(value.first - 1, 0) : value.last + 2]
        low, high = slot.schema.get("minimum", number), slot.schema.get("maximum", number)
        in_words = self.passage.tokens[value.first].text.isalpha()
        needed = sum(other.required and other.type in ("integer", "number") for other in self.form.slots)
        bare = not (slot.required or slot.description)
        searches = any(other.sort == "query" for other in self.form.slots)  # its numbers belong to the query
        return {
            "the unit that the slot wants": suits,
            "counts things, as the slot does": counts and slot.means("limit count top quantity number num"),
            "in words, with enough others in digits": in_words and self.in_digits >= max(needed, 1),
            "beside an operator": any(token.kind == "operator" for token in beside),
            "out of range": not low <= number <= high,
            "a number for an optional slot": not slot.required,
            "a bare number for a bare slot": bare and not (value.unit or searches),
        }

    def _cues(self, slot: Slot, value: Value) -> Iterator[tuple[str, float, str]]:
        """Words around the value that point at the slot: each sign, its degree, and the word."""
        for side, step in (("before", -1), ("after", 1)):
            for token, nearness in self._neighbours(value, step):
                degree = nearness / self.form.sharing.get(token.stem, 1) ** 0.5
                if slot.is_called(token):
                    yield f"the slot's name {side} it", degree, token.text
                elif token.stem in slot.about and token.stem not in WEAK:
                    yield f"a word of the slot's description {side} it", degree, token.text
        role = ROLES.get(value.lead, "")
        if value.lead in slot.name.lower().split("_")[:-1] or slot.means(role):
            yield "a preposition that suits the slot's name", 1, value.lead

    def _neighbours(self, value: Value, step: int) -> Iterator[tuple[Token, float]]:
        """The words on one side, up to a break or another value. Each word in between weakens the next."""
        tokens, nearness = self.passage.tokens, 1.0
        start = value.last + 1 if step > 0 else value.first - 1
        for index in range(start, start + 6 * step, step):
            token = tokens[index] if 0 <= index < len(tokens) else None
            if not token or token.word in BREAKS or token.kind not in ("word", "mark", "operator"):
                return
            yield token, nearness
            if token.kind == "word":
                nearness *= 0.5 if token.stem else 0.4 if step > 0 else 0.95

    def _switches(self, slot: Slot) -> Iterator[Pick]:
        """A boolean is true if the text mentions it, unless a word beside it denies it."""
        own = slot.words - {*stems(self.form.tool.name), *WEAK, stem("include")} or slot.words
        for index, token in enumerate(self.passage.tokens):
            if token.stem in own or (slot.required and token.word in ("on", "off", "true", "false")):
                around = {self.passage.word(index + offset) for offset in (-3, -2, -1, 0)}
                around |= {self.passage.word(index + offset) for offset in (1, 2)} & {"off", "false"}
                source = f"from {self.origin}, which mentions '{token.text}'"
                mention, named = Value("switch", index, index, token.text), token.stem in own
                yield Pick(around.isdisjoint(DENIALS), source, mention, fit=1 + 2 * named, cued=named)
