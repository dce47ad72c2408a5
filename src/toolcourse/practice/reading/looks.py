"""The signs that lie in how a value is written: where it starts and ends, and how it is spelt."""

import re

from toolcourse.practice.reading.english import PREPOSITIONS
from toolcourse.practice.reading.slots import Slot
from toolcourse.practice.reading.units import quantity
from toolcourse.practice.reading.values import Value
from toolcourse.practice.reading.weighing import Signs
from toolcourse.practice.reading.words import MONTH, PLAIN, Passage

SPELLINGS = {
    "all capitals": re.compile(r"[^a-zA-Z]*[A-Z][^a-z]*"),
    "an owner": re.compile(r".*['’]s"),
    "a month": re.compile(rf"(?i){MONTH}.*"),
    "like a nationality": re.compile(r"[A-Z][a-z]+(ian|ish|ese|ch|can|man)"),
}


def edge_signs(passage: Passage, classes: list[str], value: Value) -> Signs:
    """Whether a run of words starts and ends where a value would."""
    kind = "name" if value.kind == "pair" else value.kind
    if kind not in ("name", "phrase", "stretch", "rest", "code", "number"):
        return {}
    classes, tokens = [*classes, "a mark"], passage.tokens[value.first : value.last + 1]
    last, inner = tokens[-1].word, tokens[1:-1]
    return {
        f"{kind} follows {classes[value.first - 1]}": 1,
        f"{kind} starts with {classes[value.first]}": 1,
        f"{kind} ends with {classes[value.last]}": 1,
        f"{kind} precedes {classes[value.last + 1]}": 1,
        f"{kind} of one word": len(tokens) == 1,
        f"{kind} of three words or more": len(tokens) > 2,
        f"{kind} of common words only": all(token.stem in PLAIN for token in tokens),
        f"{kind} with small words inside": any(not token.stem for token in inner),
        f"{kind} with a preposition inside": any(t.word in PREPOSITIONS and t.word != "of" for t in inner),
        f"{kind} with an owner inside": any(token.text.endswith(("'s", "’s")) for token in tokens[:-1]),
        f"{kind} that ends like a verb": last.endswith("ed") or classes[value.last] == "an adverb",
        f"{kind} that ends like an adjective": last.endswith(("ful", "ble", "est", "ous", "ive")),
        f"{kind} in a text without capitals": passage.careless,
    }


def spellings(passage: Passage, value: Value) -> list[str]:
    written = passage.text[passage.tokens[value.first].start : passage.tokens[value.last].end]
    spelt = [name for name, spelling in SPELLINGS.items() if spelling.fullmatch(written)]
    return [*spelt, "a unit"] if quantity(value.text) else spelt


def spelling_signs(slot: Slot, value: Value, spelt: list[str]) -> Signs:
    return {
        **{f"{name}, in {slot.sort} slot": 1 for name in spelt},
        "written unlike the slot's examples": bool(slot.examples)
        and _look(value.text) not in map(_look, slot.examples),
    }


def _look(text: str) -> tuple[bool, ...]:
    return any(map(str.isdigit, text)), text.isupper(), text.islower()
