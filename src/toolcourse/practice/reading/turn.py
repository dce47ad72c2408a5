"""One turn of a conversation: the latest question, what has been tried for it, and what is left to do."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from toolcourse.practice.conversation import Call, Message
from toolcourse.practice.reading import wording
from toolcourse.practice.reading.arithmetic import operations
from toolcourse.practice.reading.choosing import Step, Toolbox
from toolcourse.practice.reading.english import POINTERS
from toolcourse.practice.reading.filling import Row
from toolcourse.practice.reading.fitting import Pick
from toolcourse.practice.reading.memory import read, recall
from toolcourse.practice.reading.planning import plan
from toolcourse.practice.reading.repair import failed, mend
from toolcourse.practice.reading.resuming import FOLLOW_UP, follow_up, with_supplied_value
from toolcourse.practice.reading.slots import Slot, nest
from toolcourse.practice.reading.values import SYMBOLS
from toolcourse.practice.reading.words import COMMANDS, stem, stems

MAX_RETRIES = 3  # in one turn
CONDITION = re.compile(r"(?:[,.;?]|\band|\bthen) if (?:so|not|it|they|there)\b", re.IGNORECASE)
ASKED = re.compile(r"To call `([^`]+)` I need `")


@dataclass(frozen=True)
class Proposal:
    call: Call
    reasons: list[str]
    times: int = 1


def propose(step: Step, why: list[str]) -> list[Proposal]:
    """One call for each row, unless the rows are the items of a list of objects."""
    in_list = any(0 in slot.path for slot in step.rows[0])
    proposals = []
    for rows in [step.rows] if in_list else [[row] for row in step.rows]:
        arguments = nest(
            [{slot: row[slot].content for slot in step.form.slots if slot in row} for row in rows],
            step.form.groups,
        )
        reasons = why + wording.arguments(rows, step.form.slots)
        proposals += [Proposal(Call(step.form.tool.name, arguments), reasons, step.times)] * step.times
    return proposals


class Turn:
    def __init__(self, messages: tuple[Message, ...], toolbox: Toolbox, depth: int = 0) -> None:
        start = max((index for index, m in enumerate(messages) if m.role == "user"), default=-1)
        self.toolbox, self.depth = toolbox, depth
        self.earlier, self.since = messages[: max(start, 0)], messages[start + 1 :]
        self.question = toolbox.respelt(read(messages[start].text if start >= 0 else ""))
        self.last_call = next((m.calls[-1] for m in reversed(self.earlier) if m.calls), Call("", {}))
        self.attempts: list[tuple[Call, Message]] = []
        calls: dict[str, Call] = {}
        for message in self.since:
            calls |= {call.id: call for call in message.calls}
            if message.role == "tool":
                call = calls.get(message.call_id, Call("a tool", {}))
                self.attempts.append((replace(call, id=""), message))
        self.tried = [call for call, _ in self.attempts]
        self.successes = [call for call, result in self.attempts if not failed(result)]
        self.failures = [(call, result) for call, result in self.attempts if failed(result)]

    @cached_property
    def steps(self) -> list[Step]:
        planned = plan(self.toolbox, self.question)
        supplied = self._waiting and with_supplied_value(self._waiting, self.question, planned)
        carried = supplied or follow_up(self.toolbox, self.last_call, self.question, planned)
        steps = [carried] if carried else planned
        steps = [part for step in steps for part in operations(step, self.toolbox, self._result_of) or [step]]
        if len(steps) == 1 and not steps[0].complete and not supplied:
            steps = [*self._groundwork(steps[0]), *steps]
        return [self._completed(step, steps[:index], steps[index + 1 :]) for index, step in enumerate(steps)]

    def _result_of(self, step: Step) -> str:
        call = propose(step, [])[0].call
        return next((result.text.strip() for made, result in self.attempts if made == call), "")

    @cached_property
    def _waiting(self) -> Step | None:
        """The step for which our last message asked a value."""
        asked = ASKED.search(self.earlier[-1].text) if self.earlier and self.depth < 5 else None
        if not asked:
            return None
        before = Turn(self.earlier[:-1], self.toolbox, self.depth + 1).steps
        return next((step for step in before if step.form.tool.name == asked[1] and not step.complete), None)

    def _groundwork(self, step: Step) -> list[Step]:
        """A tool that can be called now, and whose description promises what the step lacks."""
        lacking = step.form.missing(step.rows[0])[0].words
        taken = {pick.value.text for pick in step.rows[0].values()}
        for form in self.toolbox.forms.values():
            promised = set(stems(f"{form.tool.name} {form.tool.description}"))
            if lacking and lacking <= promised and not any(slot.words == lacking for slot in form.slots):
                first = self.toolbox.step(form, self.question)
                harmless = not (first.objection or form.acts)
                spare = [pick for pick in first.rows[0].values() if pick.value.text not in taken]
                sure = any(pick.clear or pick.value.kind == "name" for pick in spare)
                if harmless and first.complete and sure:
                    return [first]
        return []

    def _completed(self, step: Step, before: list[Step], after: list[Step]) -> Step:
        """Fill what a step lacks: from the rest of the question, from results, or from earlier turns."""
        found: Row = {}
        made = {call.name for call in self.successes}
        waiting = any(other.form.tool.name not in made for other in before)
        chained = any(other.passage is step.passage for other in before)
        for slot in step.form.missing(step.rows[0]):
            shared = [
                pick
                for other in [*reversed(before), *after]
                for theirs, pick in other.rows[0].items()
                if theirs.name == slot.name and theirs.type == slot.type and slot.words
            ]
            if shared and stem("result") not in step.passage.meant:
                found[slot] = shared[0]
            elif not waiting and (pick := self._remembered(step, slot, found, chained)):
                found[slot] = pick
        if not found:
            return step
        return replace(step, rows=[self._result_first(step, row, found) for row in step.rows])

    def _remembered(self, step: Step, slot: Slot, found: Row, chained: bool) -> Pick | None:
        asked = [i for i, m in enumerate(self.since) if any(c.name == step.form.tool.name for c in m.calls)]
        bad = [result for _, result in self.failures]
        results = [m for m in self.since[: min(asked, default=len(self.since))] if m not in bad]
        words = {token.word for token in step.passage.tokens}
        summing = all(SYMBOLS.keys() & stems(name) for name in (step.form.tool.name, self.last_call.name))
        refers = summing or FOLLOW_UP.match(self.question.text) or words & (POINTERS | {"my", "the"})
        earlier = [message for message in self.earlier if refers or message.role == "system"]
        pointed_at = chained or (slot.sort in ("prose", "other") and bool(words & {"it", "result"}))
        pick = recall(step.form, slot, results, calls=False, pointed_at=True) if pointed_at else None
        pick = pick or recall(step.form, slot, [*earlier, *results])
        for before, token in pairwise(step.passage.tokens):
            if not pick and before.word in ("its", "their", "that") and token.stem:  # "refund its total"
                pick = recall(step.form, replace(slot, path=(token.word,)), [*earlier, *results])
        return None if pick in found.values() else pick

    @staticmethod
    def _result_first(step: Step, row: Row, found: Row) -> Row:
        """In "divide that by 4" the earlier result is the first number, and 4 the second."""
        slots, merged = step.form.slots, row | found
        if len(slots) == 2 and list(found) == slots[1:] and slots[0].type == slots[1].type != "string":
            given = row.get(slots[0])
            if given and not given.cued and given.value.lead != "from":
                merged = {slots[0]: found[slots[1]], slots[1]: given}
        return merged

    def _conditional(self, step: Step) -> bool:
        """Whether the step follows "..., and if so": matching words cannot tell whether the condition holds."""
        condition = CONDITION.search(self.question.text)
        if not condition or step is self.steps[0]:
            return False
        return step.passage.text is self.question.text and step.passage.tokens[-1].start > condition.end()

    def next_calls(self) -> list[Proposal]:
        """Repairs first, then the planned calls that have not been made."""
        planned = []
        for step in (step for step in self.steps if step.complete and not self._conditional(step)):
            planned += propose(
                step, [wording.chosen(step), *wording.passed_over(self.toolbox, step.passage, step)]
            )
        ours = [proposal.call for proposal in planned] + [mended for _, mended, _ in self.repairs]
        # A call that we did not plan (scripted, or edited by a person) stands in for one that we did.
        stand_ins = [
            call for call in self.successes + [old for old, _, _ in self.repairs] if call not in ours
        ]
        proposals = [
            Proposal(mended, [f"Trying `{mended.name}` again. {wording.changed(changes)}"])
            for _, mended, changes in self.repairs
            if mended not in self.tried
        ]
        for proposal in planned:
            made = [*self.tried, *(other.call for other in proposals)].count(proposal.call)
            if made >= proposal.times or any(proposal.call == call for call, _ in self.failures):
                continue
            if twins := [call for call in stand_ins if call.name == proposal.call.name or len(planned) == 1]:
                stand_ins.remove(twins[0])
            else:
                proposals.append(proposal)
        return proposals if len(self.failures) < len(planned) + MAX_RETRIES else []

    @cached_property
    def repairs(self) -> list[tuple[Call, Call, list[str]]]:
        """Each failed call that can be mended, its mended form, and the changes in words."""
        return [
            (call, *repair)
            for call, result in self.failures
            if call.name in self.toolbox.forms and (repair := mend(call, result.text, self.question.text))
        ]

    def _made_good(self, call: Call, result: Message) -> bool:
        """Whether a failed call has since worked: as it was, mended, or as we would have made it."""
        planned = [proposal.call for step in self.steps if step.complete for proposal in propose(step, [])]
        redone = [call, *(new for old, new, _ in self.repairs if old == call)]
        redone += [other for other in planned if other.name == call.name and call not in planned]
        later = [
            replace(c, id="") for message in self.since[self.since.index(result) :] for c in message.calls
        ]
        return any(other in later and other in self.successes for other in redone)

    def answer(self) -> str:
        """Quote the results, bar errors made good, and own up to any changed value and any step left undone."""
        lines = [
            wording.quoted(call, result)
            for call, result in self.attempts
            if not (failed(result) and self._made_good(call, result))
        ]
        lines += [wording.changed(changes) for _, mended, changes in self.repairs if mended in self.tried]
        undone = [
            s for s in self.steps if not s.complete and all(s.form.tool.name != c.name for c in self.tried)
        ]
        if undone and len(self.steps) > 1 and not self.failures:
            lines.append(wording.need(undone[0], undone[0].form.missing(undone[0].rows[0])))
        lines += [wording.undecided(step) for step in self.steps if self._conditional(step)]
        return "\n".join([*lines, *map(wording.not_done, self._unserved_commands())])

    def _unserved_commands(self) -> list[str]:
        """The "move" of "move $5 and show my balance", if no tool has that word and no value holds it."""
        openers = self.question.openers
        if not any(token.stem in step.form.known for token in openers for step in self.steps):
            return []
        sent = stems(str([call.arguments for call in self.tried]))
        commands = COMMANDS.difference(sent, self.toolbox.sharing)
        return [token.text for token in openers if token.stem in commands]
