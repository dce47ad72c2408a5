"""Step 5: share the values out among a tool's slots, once for each call that the text asks for."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from math import inf

from toolcourse.practice.reading.fitting import Judge, Pick, Signs, weigh
from toolcourse.practice.reading.slots import Form, Slot
from toolcourse.practice.reading.values import Value
from toolcourse.practice.reading.weights import FIT, REPEAT
from toolcourse.practice.reading.words import BREAKS, Passage, listed, stem

Row = dict[Slot, Pick]
Offers = dict[Slot, list[Pick]]
JOINTS = listed(", and or the a an also then for some")
MAX_CALLS = 20
FLOOR = -2.0  # a value that fits worse is not used, even for a required slot
SLACK = 1.5  # how much worse a value may fit in one part of a question than the best in the whole


def best_rows(offers: Offers, width: int = 6, floor: float = FLOOR) -> list[Row]:
    """The best ways to fill the slots with no word used twice, found slot by slot (a beam search)."""
    beam: list[tuple[float, Row, set[int]]] = [(0, {}, set())]
    for slot, picks in offers.items():
        ranked, grown = sorted((p for p in picks if p.fit > floor), key=lambda pick: -pick.fit), []
        for score, row, used in beam:
            for pick in islice((pick for pick in ranked if used.isdisjoint(pick.value.span)), width):
                gain = pick.fit + weigh(placing(row, slot, pick), FIT)
                grown.append((score + gain, row | {slot: pick}, used.union(pick.value.span)))
        beam = sorted(beam + grown, key=lambda entry: -entry[0])[:width]
    return [row for _, row, _ in beam]


def placing(row: Row, slot: Slot, pick: Pick) -> Signs:
    """People tend to give values in the order of the slots."""
    passed = [s for s, p in row.items() if s.type == slot.type and p.value.first > pick.value.first]
    return {
        "the slot is required": slot.required,
        "out of order": bool(passed),
        "out of order with its twin": any(other.words == slot.words for other in passed),
    }


class Filler:
    def __init__(self, form: Form, passage: Passage, origin: str = "the question") -> None:
        self.form, self.passage = form, passage
        judge = Judge(form, passage, origin)
        self.offers = {slot: judge.offers(slot) for slot in form.slots}
        self.offers |= {slot: list(self._lists(slot)) for slot in form.slots if slot.many}

    def rows(self) -> list[Row]:
        rows = list(islice((row for part in self.parts(self.offers) for row in self._calls(part)), MAX_CALLS))
        if stem("subtract") in self.form.known:  # "subtract 2 from 9" names its numbers backwards
            for row in (row for row in rows if [pick.value.lead for pick in row.values()][1:] == ["from"]):
                row |= zip(row, list(row.values())[::-1], strict=True)
        return rows

    def _lists(self, slot: Slot) -> Iterator[Pick]:
        """Values that stand in a list make one offer, which fits as well as the best of them."""
        runs: list[list[Pick]] = []
        for pick in self.offers[slot]:
            open_runs = [run for run in runs[-4:] if slot.options or self._adjoin(run[-1].value, pick.value)]
            if pick.value.kind == "literal":
                yield pick
            elif open_runs:
                open_runs[0].append(pick)
            else:
                runs.append([pick])
        for run in runs:
            best = max(run, key=lambda pick: pick.fit)
            signs = best.signs | {"several values for a list": len(run) > 1}
            value = best.value if slot.options else replace(run[0].value, last=run[-1].value.last)
            yield Pick(
                [pick.content for pick in run], best.source, value, signs, weigh(signs, FIT), best.cued
            )

    def _adjoin(self, one: Value, other: Value) -> bool:
        """Whether only "and", commas and repeated words part two values: "in Oslo, Lima and in Rome"."""
        gap = {token.word for token in self.passage.tokens[one.last + 1 : other.first]}
        alike = one.is_like(other) or {one.kind, other.kind} == {"name", "phrase"}
        echoes = {one.lead, self.passage.word(other.last + 1)}
        return alike and one.last < other.first and gap <= JOINTS | echoes

    def parts(self, offers: Offers) -> Iterator[Offers]:
        """Cut "from A to B and from C to D" where both sides hold a whole call of the same kinds of value."""
        whole, required = best_rows(offers, 3)[0], self.form.missing([])

        def worth(side: Offers) -> float:
            row = best_rows(side, 3)[0]
            alike = all(slot in row and row[slot].value.is_like(whole[slot].value) for slot in required)
            if not alike or sum(whole[s].fit - row[s].fit for s in required) > SLACK * len(required):
                return -inf
            return sum(pick.fit if slot.required else max(pick.fit, 0) for slot, pick in row.items())

        places = [pick.value.first for slot in required for pick in offers[slot]]
        reach = range(min(places), max(places)) if len(required) > 1 and not self.form.missing(whole) else []
        cuts = []
        for cut in [index for index in reach if self.passage.word(index) in BREAKS - {","}][:12]:
            left = {slot: [p for p in picks if p.value.last < cut] for slot, picks in offers.items()}
            right = {slot: [p for p in picks if p.value.first > cut] for slot, picks in offers.items()}
            cuts.append((worth(left) + worth(right) + (self.passage.word(cut) in ".?;"), left, right))
        total, left, right = max(cuts, key=lambda cut: cut[0], default=(-inf, {}, {}))
        yield from (
            [offers] if total == -inf else (part for side in (left, right) for part in self.parts(side))
        )

    def _calls(self, offers: Offers) -> list[Row]:
        """Spare values that are like used ones ask for more calls. A value said once serves them all."""
        row = best_rows(offers)[0]
        columns = {slot: [pick] for slot, pick in row.items()}
        used = {index for pick in row.values() for index in pick.value.span}
        spares = [(weigh(signs, REPEAT), slot, pick) for slot, pick, signs in self.spares(offers, row)]
        for score, slot, pick in sorted(spares, key=lambda spare: -spare[0]):
            if score > 0 and used.isdisjoint(pick.value.span):
                columns[slot] = sorted([*columns[slot], pick], key=lambda pick: pick.value.first)
                used.update(pick.value.span)
        count = max(map(len, columns.values()), default=1)
        return [{slot: said[i * len(said) // count] for slot, said in columns.items()} for i in range(count)]

    def spares(self, offers: Offers, row: Row) -> Iterator[tuple[Slot, Pick, Signs]]:
        """Each unused value of the same kind as a used one, with the signs that it asks for another call."""
        used = {index for pick in row.values() for index in pick.value.span}
        for slot, first in row.items():
            alike = [p for p in offers[slot] if p.value.is_like(first.value) and slot.type != "boolean"]
            inside = {index for pick in alike for index in pick.value.span}
            others = [pick.value for pick in row.values() if pick is not first]
            for pick in [pick for pick in alike if used.isdisjoint(pick.value.span)][: 2 * MAX_CALLS]:
                yield slot, pick, self._likeness(first, pick, inside, others)

    def _likeness(self, first: Pick, spare: Pick, inside: set[int], others: list[Value]) -> Signs:
        word = self.passage.word
        one, two = sorted((first.value, spare.value), key=lambda value: value.first)
        gap = {word(index) for index in range(one.last + 1, two.first) if index not in inside}
        # "Paris, France" is one place: a list has an "and".
        joined = any(word(index) in ("and", "or") for index in range(one.last, two.last + 8))
        return {
            "any spare value": 1,
            "in one list with the first": joined and gap <= JOINTS | {one.lead, word(two.last + 1)},
            "no break between them": not gap & BREAKS,
            "only a comma between them": gap == {","} and not joined,
            "'and' between them": "and" in gap,
            "'and' between two IDs, quotes or dates": "and" in gap and one.kind in ("code", "quote", "date"),
            "the same word before both": one.lead == two.lead or (one.lead + two.lead).isdigit(),
            "the same word after both": word(one.last + 1) == word(two.last + 1),
            "fits worse than the first": min(max(first.fit - spare.fit, 0), 6) / 3,
            "the only value of the call": not others,
            "a word points at the slot": spare.cued,
            "loose words": one.kind in ("phrase", "stretch"),
            "in one list with another slot's value": any(
                self._adjoin(a, b) for v in others for a, b in ((v, one), (v, two), (first.value, v))
            ),
        }
