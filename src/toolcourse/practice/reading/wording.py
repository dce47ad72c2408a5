"""Everything that the practice model says."""

import json
from collections.abc import Iterable
from typing import Any

from toolcourse.practice.conversation import Call, Message, Reply
from toolcourse.practice.reading.choosing import Step, Toolbox
from toolcourse.practice.reading.filling import Row
from toolcourse.practice.reading.slots import Slot
from toolcourse.practice.reading.words import WEAK, Passage

WHO = "I am the practice model: I only match words"
QUOTED_LENGTH = 600


def series(items: Iterable[str], last: str = "and") -> str:
    *rest, final = list(items) or [""]
    return f"{', '.join(rest)} {last} {final}" if rest else final


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}… ({len(text) - length:,} more characters)"


def no_tools(forbidden: bool) -> Reply:
    lack = "tool_choice forbids me to call a tool" if forbidden else "I was given no tools"
    return Reply(f"{WHO}, and {lack}, so I cannot answer that.", reasons=[f"No call: {lack}."])


def no_match(toolbox: Toolbox, question: Passage) -> Reply:
    mentioned = WEAK.union(*toolbox.worth.values())
    words = {t.stem: t for t in question.tokens if t.kind == "word" and t.stem and t.stem not in mentioned}
    # A name such as 'Dublin' is a value, which no description needs to mention.
    plain = [t for t in words.values() if t.text.islower() or t is question.tokens[0]] or words.values()
    unknown = [f"'{shortened(token.text, 40)}'" for token in plain]
    lack = f"no description mentions {series(unknown[:4], 'or')}" if unknown else "no description fits that"
    reasons = passed_over(toolbox, question, None)
    if nearest := max(toolbox.shortlist(question), key=lambda step: step.score, default=None):
        name = f"`{nearest.form.tool.name}`"
        if nearest.objection:
            lack = f"{name} comes nearest, but {nearest.objection}"
        elif not unknown:
            lack = f"{name} comes nearest, but it matches only {_matched(nearest)}"
        else:
            reasons.append(f"Passed over {name}: it matches {_matched(nearest)}, which is too little here.")
    return Reply(f"{WHO}, and {lack}. So I called no tool.", reasons=[f"No call: {lack}.", *reasons])


def need(step: Step, missing: list[Slot]) -> str:
    return f"To call `{step.form.tool.name}` I need {series(f'`{slot.name}`' for slot in missing)}."


def lacking(step: Step, missing: list[Slot]) -> Reply:
    reasons = [chosen(step), *(f"No call: found no value for `{slot.name}`." for slot in missing)]
    reasons += [
        f"`{s.name}` can be {series(map(as_json, s.options), 'or')}."
        for s in missing
        if 0 < len(s.options) <= 12
    ]
    return Reply(f"{need(step, missing)} {WHO}, and I found no value that fits.", reasons=reasons)


def undecided(step: Step) -> str:
    return f"{WHO} and cannot judge an 'if', so I did not call `{step.form.tool.name}`."


def not_done(command: str) -> str:
    return f"No description mentions '{command}', so I did not do that."


def _matched(step: Step) -> str:
    return series([f"'{word}'" for word, worth in step.matched.items() if worth > 0.3][:6])


def chosen(step: Step) -> str:
    why = f"it matches {words}" if (words := _matched(step)) else "the conversation leads to it"
    return f"Chose `{step.form.tool.name}`: {why}."


def passed_over(toolbox: Toolbox, question: Passage, step: Step | None) -> list[str]:
    """The tools that ruled themselves out, or matched just as well."""
    reasons = []
    for name, form in toolbox.forms.items():
        matched = toolbox.matches(form, question)
        if step and form is step.form:
            continue
        if against := [f"'{word}'" for word, worth in matched.items() if worth < 0]:
            reasons.append(f"Passed over `{name}`: its description rules out {series(against)}.")
        elif step and matched and matched == step.matched:
            reasons.append(f"`{name}` matches the same words: the descriptions do not tell the two apart.")
    return reasons[:3]


def arguments(rows: list[Row], slots: list[Slot]) -> list[str]:
    lines = (
        f"`{slot.name}` = {shortened(as_json(pick.content), 80)}: {pick.source}."
        for row in rows
        for slot, pick in sorted(row.items(), key=lambda item: slots.index(item[0]))
    )
    return list(dict.fromkeys(lines))


def as_json(content: Any) -> str:
    return json.dumps(content, ensure_ascii=False)


def quoted(call: Call, result: Message) -> str:
    text = shortened(result.text.strip(), QUOTED_LENGTH)
    return f"`{call.name}` returned: {text}" if text else f"`{call.name}` returned nothing."


def changed(changes: list[str]) -> str:
    return f"I changed {series(changes)}, as the error advised."
