"""Step 4: judge how well a value fits a slot, by its kind and by the words around it."""

import re
from dataclasses import dataclass
from typing import Any

from toolcourse.practice.reading.converting import convert, shape
from toolcourse.practice.reading.slots import Form, Slot
from toolcourse.practice.reading.values import Value, find_options, find_values
from toolcourse.practice.reading.words import (
    BREAKS,
    FILLERS,
    PREPOSITIONS,
    ROLES,
    WEAK,
    Passage,
    listed,
    stem,
    stems,
    synonyms,
)

REQUIRED_FIT, OPTIONAL_FIT = 1.0, 2.4  # an optional slot is filled only on a clear sign
# For each sort of text slot, how well each kind of value suits it before the words around it are read.
SUITS: dict[str, dict[str, float]] = {
    "date": {"date": 3, "quote": 2, "name": 0.3, "number": -0.5, "code": 0.5},
    "time": {"time": 3, "date": 1.5, "quote": 2, "name": 0.3, "number": -1, "phrase": -1.5},
    "address": {"address": 3.5, "quote": 2.3, "name": 1, "code": 1, "phrase": -1, "tail": 1},
    "code": {"code": 3, "quote": 2.3, "number": 1.5, "address": 0.5, "phrase": -1.5},
    "formula": {"formula": 5, "quote": 3, "tail": 3},
    "query": {"tail": 5, "quote": 4, "whole": 3, "stretch": 2, "name": 1.5, "code": 1},
    "prose": {"tail": 5, "quote": 3.5, "stretch": 1.9, "name": 1.5, "phrase": 0.8, "code": 1, "address": 1},
    "proper": {"quote": 2.3, "name": 1.8, "code": 0.8, "address": 1.2, "tail": 1.3, "phrase": -0.8},
    "other": {
        "quote": 2.3,
        "name": 1.8,
        "code": 1.4,
        "address": 1.2,
        "tail": 1.3,
        "phrase": 1,
        "number": 0,
        "date": 1,
        "time": 1,
    },
}
DENIALS = listed("no not without don't never exclude excluding except off disable false non")
FRACTION = re.compile(r"decimal|fraction|\b0 ?(to|and|-) ?1\b|\b0\.\d")


@dataclass(frozen=True)
class Pick:
    content: Any
    source: str  # where it came from, in words
    value: Value = Value("remembered", 0, -1, "")
    fit: float = 0


class Judge:
    def __init__(self, form: Form, passage: Passage, origin: str = "the question") -> None:
        self.form, self.passage, self.origin = form, passage, origin
        self.values = find_values(passage, form)

    def offers(self, slot: Slot) -> list[Pick]:
        """Every value that the slot could hold, however badly it fits, in the order of the text."""
        if slot.type == "boolean":
            return self._switch(slot)
        values = list(find_options(self.passage, slot.options or slot.examples))
        picks = []
        for value in values if slot.options else values + self.values:
            if (content := convert(value, slot)) is None:
                continue
            cue, word = self._cue(slot, value)
            fit = cue + (self._suits_number if type(content) in (int, float) else self._suits)(
                slot, value, content
            )
            source = f"from {self.origin}" + (f", beside '{word}'" if word else "")
            if value.unit == "percent" and _takes_fraction(slot):
                content = round(content / 100, 12)
                source += f" (written there as '{value.text}%')"
            elif (
                value.kind in ("code", "date", "number")
                and isinstance(content, str)
                and content != value.text
            ):
                source += f" (written there as '{value.text}')"
            picks.append(Pick(content, source, value, fit))
        # "Subtract 2 from 9" names its numbers backwards.
        backwards = "from" if stem("subtract") in self.form.known else None
        return sorted(picks, key=lambda pick: (pick.value.lead != backwards, pick.value.first))

    def _suits_number(self, slot: Slot, value: Value, number: float) -> float:
        if value.kind == "option":
            return 2
        fit = (
            1.7 if slot.schema.get("minimum", number) <= number <= slot.schema.get("maximum", number) else 1.5
        )
        if value.unit == "percent":
            fit += 1.5 if slot.mentions("percent rate") else -0.3
        elif slot.means("percent") or (value.unit == "money" and slot.type == "integer"):
            fit -= 0.2
        if value.unit == "money" and slot.means("amount price cost total value payment"):
            fit += 0.8
        if value.unit == "year":
            fit += 1.5 if slot.mentions("year") and not slot.name.endswith("s") else -0.1
        if slot.means("limit count top quantity number num") and self._counts(value):
            fit += 1
        searching = any(other.sort == "query" for other in self.form.slots)  # its numbers belong to the query
        if not (slot.required or slot.description or searching or value.unit == "year"):
            fit += 0.75  # with nothing else to go by, a spare number goes to a spare slot
        # "The two sides are 3 and 4": a number in words gives way to numbers in digits.
        digits = sum(token.kind == "number" and token.text[-1].isdigit() for token in self.passage.tokens)
        needed = sum(other.required and other.type in ("integer", "number") for other in self.form.slots)
        if self.passage.tokens[value.first].text.isalpha() and digits >= max(needed, 1):
            fit -= 2 if self.passage.word(value.first - 1) in ("the", "between", "other", "these") else 0.8
        return fit

    def _counts(self, value: Value) -> bool:
        """Whether the number counts things: "3 books"."""
        following = self.passage.tokens[value.last + 1 : value.last + 3]
        return not value.unit and any(
            t.stem and t.word[-1] == "s" or t.stem in self.form.known for t in following
        )

    def _suits(self, slot: Slot, value: Value, content: Any) -> float:
        if value.kind in ("option", "literal"):
            return 4 if slot.options or value.kind == "literal" else 3
        if shape(content) in map(shape, slot.id_examples) or _matches(slot.schema.get("pattern"), content):
            return 4 if value.kind in ("code", "quote") else 2
        text = self.passage.text
        careless = (
            text[:1].islower() or text.isupper() or (text[1:].islower() and value.lead in ("of", "for"))
        )
        if value.kind == "phrase" and slot.sort == "proper" and careless:
            return 1  # someone who types no capitals writes names without them
        if value.kind == "name" and ", " in value.text:
            alone = not any(other.means("state country") for other in self.form.slots)
            return -9 if not (alone and slot.means("location address")) else 3.1 if slot.examples else 1.9
        if value.kind == "name" and slot.sort == "code":
            return 1.2 if value.text.isupper() else -1.2
        return SUITS[slot.sort].get(value.kind, -9)

    def _cue(self, slot: Slot, value: Value) -> tuple[float, str]:
        """How strongly the neighbouring words point at the slot, and the word that does so most."""
        tokens, signs = self.passage.tokens, [(0.0, "")]
        if value.kind == "name" and all(tokens[index].stem in self.form.known for index in value.span):
            return -1, ""
        if value.kind == "name":  # "Premier League" says itself that it is a league
            signs += [(2.0, tokens[index].text) for index in value.span if tokens[index].stem in slot.words]
        unit = self.passage.word(value.last + 1)
        if (
            value.kind == "number"
            and unit not in FILLERS
            and unit in re.findall(r"[\w/^]+", slot.description.lower())
        ):
            signs.append((1.0, unit))
        for start, step in ((value.first - 1, -1), (value.last + 1, 1)):
            weight = 1.0
            for index in range(start, start + 6 * step, step):
                token = tokens[index] if 0 <= index < len(tokens) else None
                if not token or token.word in BREAKS or token.kind not in ("word", "mark", "operator"):
                    break
                if step == -1 and value.kind == "number" and index and tokens[index - 1].kind == "number":
                    break  # "3 nights for 2": the word belongs to the other number
                sharing = self.form.sharing.get(token.stem, 1)
                if not slot.words.isdisjoint(synonyms(token.stem)) or token.word == slot.name.lower() != "a":
                    signs.append((2.4 * weight / sharing**0.3, token.text))
                elif token.stem in slot.about and token.stem not in WEAK:
                    signs.append((1.4 * weight / (sharing + (token.stem in self.form.known)), token.text))
                if token.kind == "word":
                    weight *= 0.5 if token.stem else 0.4 if step == 1 else 0.95
        # "5 km in miles" converts from the word after the number.
        lead = "from" if value.lead[-1:].isdigit() and slot.type == "string" else value.lead
        role = ROLES.get(value.lead, "")
        if lead in slot.name.lower().split("_")[:-1] or slot.means(role):
            signs.append((2.1, value.lead))
        elif value.kind == "name" and any(other.means(role) for other in self.form.slots):
            signs.append((-1.4, ""))  # the preposition points at another slot
        elif value.lead in PREPOSITIONS and value.kind in ("name", "phrase", "code"):
            signs.append((0.9 if slot.mentions(role) else 0.3 * (value.kind != "name"), ""))
        strongest, word = max(signs)
        return strongest + 0.5 * (sum(strength for strength, _ in signs) - strongest), word

    def _switch(self, slot: Slot) -> list[Pick]:
        """A boolean is true if the text mentions it, unless a word beside it denies it."""
        own = slot.words - {*stems(self.form.tool.name), *WEAK, stem("include")} or slot.words
        picks = []
        for index, token in enumerate(self.passage.tokens):
            if token.stem in own or (slot.required and token.word in ("on", "off", "true", "false")):
                around = {self.passage.word(index + offset) for offset in (-3, -2, -1, 0)}
                around |= {self.passage.word(index + offset) for offset in (1, 2)} & {"off", "false"}
                source = f"from {self.origin}, which mentions '{token.text}'"
                mention = Value("switch", index, index, token.text)
                picks.append(Pick(around.isdisjoint(DENIALS), source, mention, 3 if token.stem in own else 1))
        return picks


def _takes_fraction(slot: Slot) -> bool:
    """Whether 5% is 0.05 here. It is for a rate whose description does not speak of percent."""
    if slot.type != "number" or "maximum" in slot.schema:
        return slot.schema.get("maximum") == 1
    rate = "rate" in slot.description and not re.search("percent|%|100", slot.name + slot.description)
    return rate or bool(FRACTION.search(slot.description))


def _matches(pattern: str | None, text: str) -> bool:
    try:
        return bool(pattern and len(text) < 25 and re.search(pattern, text))
    except re.error:  # JSON Schema's patterns are not all Python's
        return False
