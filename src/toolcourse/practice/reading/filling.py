"""Step 5: share the values out among a tool's slots, once for each call that the text asks for."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

from toolcourse.practice.reading.fitting import OPTIONAL_FIT, REQUIRED_FIT, Judge, Pick
from toolcourse.practice.reading.slots import Form, Slot
from toolcourse.practice.reading.values import Value
from toolcourse.practice.reading.words import BREAKS, Passage

Row = dict[Slot, Pick]
Offer = tuple[Slot, Pick]
WORDY = {"name": "phrase", "stretch": "phrase"}  # kinds that can stand in one list
MAX_CALLS = 20


class Filler:
    def __init__(self, form: Form, passage: Passage, origin: str = "the question") -> None:
        self.form, self.passage = form, passage
        judge = Judge(form, passage, origin)
        self.offers = {slot: judge.offers(slot) for slot in form.slots}
        self.by_value = {(slot, pick.value): pick for slot, picks in self.offers.items() for pick in picks}

    def rows(self) -> list[Row]:
        offers = [(slot, pick) for slot in self.offers for pick in self.offers[slot]]
        offers.sort(key=lambda offer: (offer[0].required, offer[1].fit), reverse=True)
        good = [(s, p) for s, p in offers if p.fit >= (REQUIRED_FIT if s.required else OPTIONAL_FIT)]
        # Best fit first, unless that leaves a required slot with nothing.
        by_fit = sorted(good, key=lambda offer: -offer[1].fit - 0.8 * offer[0].required)
        choices = Counter(slot for slot, _ in good)
        by_need = sorted(good, key=lambda offer: (not offer[0].required, choices[offer[0]]))
        ranked = min(
            by_fit, good, by_need, key=lambda order: len(self.form.missing(self._assign(order, set())))
        )
        rows = [row for frame in self._frames(ranked) for row in self._repeated(frame)][:MAX_CALLS]
        # A setting said before or after all the calls holds for each of them.
        places = [pick.value.first for row in rows for slot, pick in row.items() if slot.required] or [0]
        shared = {
            s: p for s, p in (rows[-1] | rows[0]).items() if not min(places) <= p.value.first <= max(places)
        }
        return [
            row | {s: p for s, p in shared.items() if s not in row and s.type in ("string", "boolean")}
            for row in rows
        ]

    def _frames(self, offers: list[Offer]) -> list[list[Offer]]:
        """Cut "from A to B and from C to D" where both sides hold a whole call of the same kinds of value."""
        whole = self._assign(offers, set())
        required = [slot for slot in self.form.slots if slot.required]

        def stands_alone(part: list[Offer]) -> bool:
            row = self._assign(part, set())
            alike = (s in row and s in whole and row[s].value.kind == whole[s].value.kind for s in required)
            return all(alike) and all(row[s].fit > min(whole[s].fit - 0.4, 1.6) for s in required)

        frames: list[list[Offer]] = []
        for cut, token in enumerate(self.passage.tokens if len(required) > 1 else []):
            if token.word in BREAKS - {","} and len(frames) < MAX_CALLS:
                left, right = (
                    [o for o in offers if o[1].value.last < cut],
                    [o for o in offers if o[1].value.first > cut],
                )
                if stands_alone(left) and stands_alone(right):
                    frames, offers = [*frames, left], right
        return [*frames, offers]

    def _assign(self, offers: list[Offer], used: set[int]) -> Row:
        """Each slot takes its first offer whose words are still free."""
        row: Row = {}
        for slot, pick in offers:
            if slot not in row and used.isdisjoint(pick.value.span):
                if slot.many and pick.value.kind != "literal":
                    items = self._gather(slot, pick, used)
                    used.update(index for item in items for index in item.value.span)
                    pick = replace(pick, content=[item.content for item in items])
                used.update(pick.value.span)
                row[slot] = pick
        # Two slots swap values if that suits the pair better.
        for one, other in combinations([slot for slot in row if not slot.many], 2):
            swapped = self.by_value.get((one, row[other].value)), self.by_value.get((other, row[one].value))
            if (
                swapped[0]
                and swapped[1]
                and swapped[0].fit + swapped[1].fit > row[one].fit + row[other].fit + 0.1
            ):
                row[one], row[other] = swapped[0], swapped[1]
        # Slots that differ only by a digit are filled in the order of the text.
        for words in {slot.words for slot in row if slot.words}:
            twins = [s for s in self.form.slots if s in row and s.words == words and s.name[-1].isdigit()]
            if len({(slot.type, slot.many) for slot in twins}) == 1:
                row |= zip(
                    twins, sorted((row[slot] for slot in twins), key=lambda p: p.value.first), strict=True
                )
        return row

    def _gather(self, slot: Slot, best: Pick, used: set[int]) -> list[Pick]:
        """The list that the best value stands in."""
        run: list[Pick] = []
        for pick in self.offers[slot]:
            overlaps = pick is not best and not {
                *best.value.span,
                *(run[-1].value.span if run else ()),
            }.isdisjoint(pick.value.span)
            if (
                overlaps
                or pick.fit < -5
                or pick.value.kind == "literal"
                or not used.isdisjoint(pick.value.span)
            ):
                continue
            if run and not slot.options and not self._adjoin(run[-1].value, pick.value):
                if best in run:
                    break
                run = []
            run.append(pick)
        return run

    def _adjoin(self, one: Value, other: Value) -> bool:
        """Whether only "and", commas and repeated words part two values: "in Oslo, Lima and in Rome"."""
        gap = {token.word for token in self.passage.tokens[one.last + 1 : other.first]}
        echoes = {
            one.lead,
            self.passage.word(other.last + 1),
            "the",
            "a",
            "an",
            "also",
            "then",
            "for",
            "some",
        }
        kinds = {WORDY.get(value.kind, value.kind) for value in (one, other)}
        return (len(kinds) == 1 or "option" in kinds) and gap <= {",", "and", "or"} | echoes

    def _repeated(self, offers: list[Offer]) -> list[Row]:
        """Spare values that are like used ones ask for more calls. A value said once serves them all."""
        used: set[int] = set()
        rows = [self._assign(offers, used)]
        unnamed = [slot for slot, pick in rows[0].items() if pick.fit < 2 and slot.type != "string"]
        while len(rows) < MAX_CALLS and (
            row := self._assign([o for o in offers if self._repeats(*o, rows)], used)
        ):
            if 0 < sum(slot in row for slot in unnamed) < len(unnamed):
                break  # "add 1, 2 and 3" is not two sums
            rows.append(row)
        lined: list[Row] = [{} for _ in rows]
        for slot in (slot for slot in self.form.slots if slot in rows[0]):
            column = sorted((row[slot] for row in rows if slot in row), key=lambda pick: pick.value.first)
            for index, row in enumerate(lined):
                row[slot] = column[index * len(column) // len(rows)]
        return lined

    def _repeats(self, slot: Slot, pick: Pick, rows: list[Row]) -> bool:
        first = rows[0].get(slot)
        if (
            not first
            or first.value.kind != pick.value.kind
            or first.content == pick.content
            and slot.type != "integer"
        ):
            return False
        if pick.value.kind == "switch" or (slot.many and pick.value.kind != "literal"):
            return False
        for row in (row for row in rows if slot in row):
            one, other = sorted((row[slot].value, pick.value), key=lambda value: value.first)
            # "Paris, France" is one place: a list has an "and".
            reach = self.passage.tokens[one.last + 1 : other.last + 3]
            if (
                self._adjoin(one, other)
                and any(t.word in ("and", "or") for t in reach)
                or (self._adjoin(one, other) and self.passage.word(other.last + 1) == ",")
            ):
                return True
        low, high = sorted((first.value.first, pick.value.first))
        between = {token.word for token in self.passage.tokens[low:high]}
        echo = first.value.lead == pick.value.lead and pick.fit >= first.fit - 1.5
        if pick.value.kind in ("phrase", "stretch"):
            return (
                "and" in between
                and high - low < 5
                and first.value.lead.isdigit()
                and pick.value.lead.isdigit()
            )
        alike = pick.fit >= min(first.fit - 0.4, 3.4) and pick.value.kind != "name"
        return bool(between & BREAKS) and (alike or echo)
