"""Step 5: share the values out among a tool's slots, once for each call that the text asks for."""

from dataclasses import dataclass, replace
from itertools import accumulate, islice, product

from toolcourse.practice.reading.english import AGAIN, BREAKS, EVERY, SINGLING
from toolcourse.practice.reading.fitting import Judge, Pick
from toolcourse.practice.reading.listing import with_lists
from toolcourse.practice.reading.slots import Form, Slot
from toolcourse.practice.reading.weighing import Signs, weigh
from toolcourse.practice.reading.weights import FIT
from toolcourse.practice.reading.words import Passage, stem

Row = dict[Slot, Pick]
Offers = dict[Slot, list[Pick]]
MAX_CALLS = 20
MAX_CUTS = 24  # for a few slots; a larger form gets fewer
FLOOR = -4.0  # a value that fits worse is not tried


@dataclass(frozen=True)
class Reading:
    """One way to read the text: a row of values for each of its parts, and the signs for that."""

    parts: tuple[Row, ...] = ()
    score: float = 0
    signs: tuple[Signs, ...] = ()


def _best(readings: list[Reading], width: int) -> list[Reading]:
    return sorted(readings, key=lambda reading: -reading.score)[:width]


def _likely(slot: Slot, picks: list[Pick]) -> list[Pick]:
    """The picks worth trying, in the order of the text. A list may need any number of them."""
    best = sorted((pick for pick in picks if pick.fit > FLOOR), key=lambda pick: -pick.fit)
    return sorted(best if slot.many else best[: 4 * MAX_CALLS], key=lambda pick: pick.value.first)


def _merged(rows: tuple[Row, ...]) -> Row:
    return {slot: pick for row in rows for slot, pick in row.items()}


def _columns(parts: tuple[Row, ...]) -> tuple[Row, ...]:
    """In "2 of A, 5 of B" for two list slots, each part adds an item to both lists of one call."""
    whole = _merged(parts)
    paired = [slot for slot in whole if all(slot in part and len(part[slot].items) == 1 for part in parts)]
    others = [slot for part in parts for slot in part if slot not in paired]
    if len(parts) < 2 or len(paired) < 2 or len(set(others)) < len(others):
        return parts
    lists = {s: replace(parts[0][s], content=[part[s].content[0] for part in parts]) for s in paired}
    return (whole | lists,)


class Filler:
    def __init__(self, form: Form, passage: Passage, origin: str = "the question") -> None:
        self.form, self.passage = form, passage
        self.sentence = list(accumulate(token.word in ".?!" for token in passage.tokens))
        self.needed = len(form.missing(()))
        judge = Judge(form, passage, origin)
        self.offers = {slot: judge.offers(slot) for slot in form.slots}

    def rows(self) -> list[Row]:
        return self.calls(self.readings(self.offers)[0])

    def readings(self, offers: Offers, width: int = 4) -> list[Reading]:
        """The best ways to cut the text into parts and fill each, found from left to right."""
        passage, length = self.passage, len(self.passage.tokens)
        offers = {slot: with_lists(passage, slot, _likely(slot, picks)) for slot, picks in offers.items()}
        places = [pick.value.first for picks in offers.values() for pick in picks]
        reach = range(min(places, default=0), max(places, default=0))
        breaks = sorted(
            (i for i in reach if passage.word(i) in BREAKS), key=lambda i: passage.word(i) not in ".?"
        )
        cuts = sorted(breaks[: MAX_CUTS // (1 + len(offers) // 6)])
        upto = {-1: [Reading()]}
        for end in [*cuts, length]:
            grown = []
            for start in list(upto) if end == length else {-1, *list(upto)[-6:]}:
                part = {s: [p for p in offers[s] if p.lies_between(start, end)] for s in offers}
                for before in upto[start][: width // 2]:
                    grown += self._next_part(before, part, start, width)
            upto[end] = _best(grown, width)
        return upto[length]

    def _next_part(self, before: Reading, offers: Offers, start: int, width: int) -> list[Reading]:
        """Fill one more row, slot by slot, with no word used twice (a beam search)."""
        earlier = _merged(before.parts)
        if before.parts and not any(offers[slot] for slot in earlier):
            return []
        beam = [Reading((*before.parts, {}), before.score, before.signs)]
        for slot, picks in offers.items():
            grown = []
            for reading in beam if picks else []:
                row = reading.parts[-1]
                used = {index: pick.value for pick in row.values() for index in pick.value.span}
                free = (pick for pick in picks if pick.value.avoids(used))
                for pick in islice(free, width):
                    signs = self._placing(row, slot, pick, earlier)
                    score, parts = (
                        reading.score + pick.fit + weigh(signs, FIT),
                        (*before.parts, row | {slot: pick}),
                    )
                    grown.append(Reading(parts, score, (*reading.signs, pick.signs, signs)))
            beam = _best(beam + grown, width + 2)
        return [new for reading in beam if (new := self._cut(reading, earlier, start))] if earlier else beam

    def _placing(self, row: Row, slot: Slot, pick: Pick, earlier: Row) -> Signs:
        """People tend to give values in the order of the slots, and to word a second call like the first."""
        value, word = pick.value, self.passage.word
        passed = [s for s, p in row.items() if s.type == slot.type and p.value.first > value.first]
        joints = [
            self.passage.tokens[p.value.last + 1] for p in row.values() if 1 < value.first - p.value.last < 4
        ]
        sentences = {self.sentence[p.value.first] for p in row.values()}
        signs: Signs = {
            "out of order": bool(passed),
            "out of order with its twin": any(other.words == slot.words for other in passed),
            "right after the value of a slot named like it": any(
                p.value.last + 1 == value.first and s.words & slot.words for s, p in row.items()
            ),
            "a list, and so has its twin": bool(pick.items)
            and not slot.many
            and any(p.items and s.words == slot.words for s, p in row.items()),
            "across an operator from another value": any(token.kind == "operator" for token in joints),
            "in another sentence than the other values": bool(row)
            and self.sentence[value.first] not in sentences,
        }
        if slot not in earlier:
            return signs | {
                "the slot is required": slot.required,
                "the slot is one of several required": slot.required and self.needed > 1,
            }
        last = earlier[slot].value
        return signs | {
            "again, with the same value": pick.content == earlier[slot].content,
            "again, and required": slot.required,
            "again, but of another kind": not last.is_like(value),
            "again, after the same word": last.lead == value.lead or (last.lead + value.lead).isdigit(),
            "again, before the same word": word(last.last + 1) == word(value.last + 1),
        }

    def _cut(self, reading: Reading, earlier: Row, start: int) -> Reading | None:
        """A later part is another call only if it changes a value."""
        row = reading.parts[-1]
        if not any(slot in earlier and pick.content != earlier[slot].content for slot, pick in row.items()):
            return None
        opening = self.passage.tokens[start : min(pick.value.first for pick in row.values())]
        signs: Signs = {
            "another call": 1,
            "another call, that adds a required value": any(s.required and s not in earlier for s in row),
            "another call, with a word such as 'also'": any(token.word in AGAIN for token in opening),
        }
        return Reading(reading.parts, reading.score + weigh(signs, FIT), (*reading.signs, signs))

    def calls(self, reading: Reading) -> list[Row]:
        """A value that is said once serves later calls too, and all calls if it is required."""
        rows: list[Row] = []
        parts = _columns(reading.parts)
        shared = {s: p for s, p in _merged(parts[::-1]).items() if s.required or self._for_all(p, parts)}
        for index, part in enumerate(parts):
            row = shared | {s: p for s, p in _merged(parts[:index]).items() if s.type != "boolean"}
            rows += self._spread(row | part)
        rows = [{slot: row[slot] for slot in self.form.slots if slot in row} for row in rows]
        if stem("subtract") in self.form.known:  # "subtract 2 from 9" names its numbers backwards
            for row in (row for row in rows if [pick.value.lead for pick in row.values()][1:] == ["from"]):
                row |= zip(row, list(row.values())[::-1], strict=True)
        distinct = {repr([(slot.path, pick.content) for slot, pick in row.items()]): row for row in rows}
        return list(distinct.values())[:MAX_CALLS]

    def _for_all(self, pick: Pick, parts: tuple[Row, ...]) -> bool:
        """Whether a value that comes after all the changed ones is for every call: "both in kg"."""
        earlier, at = _merged(parts[:-1]), pick.value.first
        changed = max((p.value.last for slot, p in parts[-1].items() if slot in earlier), default=at)
        if at <= changed:
            return False
        later = range(changed, len(self.sentence))
        said = {self.passage.word(i) for i in later if self.sentence[i] == self.sentence[at]}
        apart = self.sentence[at] != self.sentence[changed]
        return (apart or not said.isdisjoint(EVERY)) and said.isdisjoint(SINGLING)

    def _spread(self, row: Row) -> list[Row]:
        """A list for a slot that takes one value makes a call for each. Two lists pair off, or else multiply."""
        lists = {slot: pick.items for slot, pick in row.items() if pick.items and not slot.many}
        paired = "respectively" in self.passage.text or all(
            row[slot].value.kind in ("number", "part") for slot in lists
        )
        combine = zip if paired and len({len(items) for items in lists.values()}) == 1 else product
        return [
            row | dict(zip(lists, picks, strict=True))
            for picks in islice(combine(*lists.values()), MAX_CALLS)
        ]
