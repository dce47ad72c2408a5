"""Values that stand in a list make one more offer: of a list, or of a call for each."""

from dataclasses import replace
from math import fsum

from toolcourse.practice.reading.english import JOINTS
from toolcourse.practice.reading.fitting import Pick
from toolcourse.practice.reading.slots import Slot
from toolcourse.practice.reading.units import unit_ratio
from toolcourse.practice.reading.values import Value
from toolcourse.practice.reading.weighing import Signs, summed, weigh
from toolcourse.practice.reading.weights import FIT
from toolcourse.practice.reading.words import Passage


def with_lists(passage: Passage, slot: Slot, picks: list[Pick]) -> list[Pick]:
    """The picks, and the best list that ends at each of them, best first."""
    offers = [
        p if not slot.many or p.value.kind == "literal" else _joined(passage, slot, (p,)) for p in picks
    ]
    chains: list[tuple[Pick, ...]] = []
    for pick in picks if slot.type != "boolean" else []:
        heads = [chain for chain in chains[-30:] if _continues(passage, slot, chain[-1].value, pick.value)]
        chains.append((pick,))
        if heads:
            chains.append((*max(heads, key=lambda chain: fsum(item.fit + 1 for item in chain)), pick))
            # "Rome, Italy" is one place: a list of names has an "and".
            if slot.many or pick.value.kind in ("number", "code", "quote") or _closed(passage, chains[-1]):
                offers.append(_joined(passage, slot, chains[-1]))
    return sorted(offers, key=lambda pick: -pick.fit)


def _continues(passage: Passage, slot: Slot, one: Value, other: Value) -> bool:
    """Whether only "and", commas and repeated words part two values: "in Oslo, Lima and in Rome"."""
    if one.last >= other.first or not (one.is_like(other) or {one.kind, other.kind} == {"name", "phrase"}):
        return False
    if one.kind == "literal" and slot.many and slot.type != "array":  # it is a whole list already
        return False
    if other.first - one.last > 6 and not slot.options:
        return False
    gap = {token.word for token in passage.tokens[one.last + 1 : other.first]}
    if slot.many and slot.options:  # options may lie anywhere in a sentence
        return one.text != other.text and gap.isdisjoint(".?!")
    echoes = {one.lead, passage.word(other.last + 1), passage.word(other.last + 2), "x"}
    if slot.many and unit_ratio(one.unit, slot.units):  # "2 kg and 300 g"
        echoes.add(one.unit.lower())
    parted = bool(gap & {",", "and", "or", "then", "x"}) or (slot.many and one.kind == "number" and not gap)
    return parted and gap <= JOINTS | echoes


def _closed(passage: Passage, items: tuple[Pick, ...]) -> bool:
    return any(passage.word(i) in ("and", "or") for i in range(items[-2].value.last, items[-1].value.first))


def _joined(passage: Passage, slot: Slot, items: tuple[Pick, ...]) -> Pick:
    best, more = max(items, key=lambda item: item.fit), len(items) - 1
    value = best.value if slot.many and slot.options else replace(items[0].value, last=items[-1].value.last)
    use = "a list" if slot.many else "more calls"
    own: Signs = {
        f"items for {use}": more,
        f"items for {use}, with no 'and'": bool(more) and not _closed(passage, items),
        f"items for {use}, after 'between'": bool(more) and value.lead == "between",
    }
    signs = summed([own, *(item.signs for item in items)])
    fit = weigh(own, FIT) + fsum(item.fit for item in items)
    return Pick([item.content for item in items], best.source, value, signs, fit, best.cued, items)
