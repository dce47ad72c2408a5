"""Messages that lean on the last one: a value that was asked for, "and in Oslo?", "again"."""

import re
from copy import copy
from dataclasses import replace

from toolcourse.practice.conversation import Call, Message
from toolcourse.practice.reading.choosing import Step, Toolbox
from toolcourse.practice.reading.converting import convert
from toolcourse.practice.reading.filling import Filler, Row
from toolcourse.practice.reading.fitting import Pick
from toolcourse.practice.reading.memory import recall
from toolcourse.practice.reading.slots import Slot
from toolcourse.practice.reading.values import YEARLESS, Value
from toolcourse.practice.reading.vocabulary import ARGUMENT
from toolcourse.practice.reading.words import WEAK, Passage, stems

FOLLOW_UP = re.compile(
    r"(?i)\W*(and|(what|how) about|what if|now|also|same|actually|no|sorry|in|at|for|make|only|with)\b"
)
ONCE_MORE = "(again|once more|one more( time)?|another( one)?)"
WITHDRAWN = re.compile(r"(?i)\W*(never ?mind|forget (it|that)|(cancel|stop|no)( it| that|,? thanks)?\W*$)")


def with_supplied_value(step: Step, reply: Passage, planned: list[Step]) -> Step | None:
    """The step that lacked a value, if the reply answers our "I need `city`"."""
    tokens = reply.tokens
    # A bare ID, or the word "name" in "my name is Ada", asks for no other tool.
    asked = [other for other in planned if max(other.matched.values(), default=0) > ARGUMENT]
    worded = any(token.stem for token in tokens)
    moved_on = worded and any(other.complete and other.form is not step.form for other in asked)
    if moved_on or WITHDRAWN.match(reply.text):
        return None
    form = copy(step.form)
    form.slots = missing = step.form.missing(step.rows[0])
    given = Filler(form, reply, "your reply").rows()[0]
    # A reply of plain words, or any reply to a call for free text, is the value itself.
    plain = all(t.stem not in {"", *step.form.known} or t.word in ".!" for t in tokens)
    free = missing[0].sort == "prose" and not any(
        t.kind == "quote" or missing[0].is_called(t) for t in tokens
    )
    whole = len(missing) == 1 and (plain or free)
    if (whole or not (given or planned)) and (bare := _bare_value(missing[0], reply)):
        given = {missing[0]: bare}
    return replace(step, rows=[row | given for row in step.rows]) if given else None


def _bare_value(slot: Slot, reply: Passage) -> Pick | None:
    tokens = reply.tokens
    short = len(tokens) < 7 and all(token.stem or token.kind == "mark" for token in tokens[:1])
    free = not slot.id_examples and (short or slot.sort in ("prose", "query"))
    if not tokens or tokens[-1].word == "?" or not free:
        return None
    content = convert(Value("quote", 0, 0, reply.text.strip(" .!\n")), slot)
    return None if content is None else Pick([content] if slot.many else content, "from your reply")


def follow_up(toolbox: Toolbox, last: Call, question: Passage, planned: list[Step]) -> Step | None:
    """The last call once more: as it was for "again", or with the new value of "and in Oslo?"."""
    if last.name not in toolbox.forms:
        return None
    verb = re.escape(last.name.split("_")[0])
    again = question.opens(rf"(please )?((do|try|{verb}) (it |that )?)?{ONCE_MORE}\W*$")
    if not again and not FOLLOW_UP.match(question.text):
        return None
    step, history = toolbox.step(toolbox.forms[last.name], question), [Message("assistant", calls=(last,))]
    given = [slot for slot in step.form.slots if slot.path[0] in last.arguments]
    kept = {slot: pick for slot in given if (pick := recall(step.form, slot, history))}
    if again:
        return replace(step, rows=[kept])
    filler = Filler(step.form, question)
    filler.offers = {s: [p for p in picks if _replaces(p, s, kept)] for s, picks in filler.offers.items()}
    rows = filler.rows()
    values = [pick.value for row in rows for pick in row.values()]
    used = {index for value in values for index in [*value.span, value.last + value.unit.isalpha()]}
    rest = [token for index, token in enumerate(question.tokens) if index not in used]
    unexplained = {token.stem for token in rest} - {"", *WEAK, *step.form.known, *stems("meant")}
    if not rows[0] or unexplained or (planned and planned[0].score > step.score + 1):
        return None
    if any(token.kind == "operator" for token in rest):
        return None  # "and times 3" works on the last result, not on the last arguments
    return replace(step, rows=[kept | {s: _same_year(p, s, kept) for s, p in row.items()} for row in rows])


def _replaces(pick: Pick, slot: Slot, kept: Row) -> bool:
    """After a call with "Alice" and "maths", "Bob" can only replace the one and "physics" the other."""
    if (pick.cued and pick.value.lead != "about") or pick.value.kind not in ("name", "phrase"):
        return pick.value.kind != "whole"
    texts = {s: old.content for s, old in kept.items() if isinstance(old.content, str) and not s.options}
    alike = [s for s, text in texts.items() if text[:1].isupper() == pick.value.text[:1].isupper()]
    return slot in alike or slot not in texts or not alike


def _same_year(pick: Pick, slot: Slot, kept: Row) -> Pick:
    """After a call for 3 May 2031, "and on 9 May?" is in 2031 too."""
    year = slot in kept and re.search(r"\b\d{4}\b", str(kept[slot].content))
    if not (year and pick.value.kind == "date" and YEARLESS.fullmatch(pick.value.text) and not slot.many):
        return pick
    return replace(pick, content=convert(replace(pick.value, text=f"{pick.value.text} {year[0]}"), slot))
