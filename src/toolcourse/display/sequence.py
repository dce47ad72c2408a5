"""A conversation in lanes, and a single reply.

Your code stands between the model and the tools, so no arrow ever joins those two.
"""

import re
import textwrap
from collections.abc import Sequence

from toolcourse.display.markup import (
    AMBER,
    BLUE,
    CLEAR_ROW,
    GREEN,
    GREY,
    RED,
    Picture,
    card,
    clip,
    code,
    escape,
    printable,
    tint,
)
from toolcourse.display.steps import Step

_LANES = {"Person": GREY, "Model": BLUE, "Your code": AMBER, "Tools": GREEN}
_WIDTHS = (18, 28, 23, 22)  # In percent, so that the lanes of one picture line up with the next.
_PERSON, _MODEL, _CODE, _TOOLS = 0, 2, 4, 6  # The odd columns hold arrows.
_ROUTES = {
    "system": "your code → model",
    "question": "person → model",
    "answer": "model → person",
    "remark": "model → person",
    "call": "model → your code",
    "result": "your code → model",
    "sent": "your code → model",
}
_MOST_STEPS = 200
_UNCERTAIN = "the tool failed, or was never run"


def draw_conversation(steps: Sequence[Step]) -> Picture:
    rows, lines = [], []
    left_out = range(_MOST_STEPS // 2, len(steps) - _MOST_STEPS // 2)
    for index, step in enumerate(steps):
        # A fault is what a reader of a long conversation is looking for, so it is never left out.
        if index not in left_out or step.fault:
            rows.append(_row(step))
            lines.append(_lines(step))
        elif index == left_out.start or steps[index - 1].fault:
            end = next((i for i in range(index, left_out.stop) if steps[i].fault), left_out.stop)
            gap = f"… {end - index:,} more; show a slice of the messages to see them …"
            rows.append(f'{CLEAR_ROW}<td colspan="7" style="text-align:center"><i>{gap}</i></td></tr>')
            lines.append(gap)
    columns = "<col>".join(f'<col style="{tint(colour, 0.05)}">' for colour in _LANES.values())
    titles = '<th style="width:3%;padding:0"></th>'.join(
        f'<th style="text-align:center;width:{width}%;padding:6px 0;border-bottom:2px solid rgb({colour})">'
        f"{lane}</th>"
        for (lane, colour), width in zip(_LANES.items(), _WIDTHS, strict=True)
    )
    style = "margin:4px 0;width:100%;max-width:980px;table-layout:fixed;word-wrap:break-word"
    page = f'<table style="{style}"><colgroup>{columns}</colgroup>{CLEAR_ROW}{titles}</tr>'
    return Picture(f"{page}{''.join(rows)}</table>", printable("\n".join(lines)))


def draw_reply(steps: Sequence[Step], reasons: Sequence[str]) -> Picture:
    asks = any(step.kind == "call" for step in steps)
    title = "The model asks; only your code can run a tool." if asks else "The model asks for no tool."
    page = f"<b>{title}</b>" + "".join(f'<div style="margin:6px 0">{_words(s)}</div>' for s in steps)
    lines = [title, *(textwrap.indent(_lines(step, route=False), "  ") for step in steps)]
    if reasons:
        why = "Why the practice model replied so:"
        items = "".join(f"<li>{_with_code(clip(reason))}</li>" for reason in reasons)
        page += f'<small>{why}</small><ul style="margin:0">{items}</ul>'
        lines += [why, *(f"  - {clip(reason)}" for reason in reasons)]
    return Picture(card(page, BLUE), printable("\n".join(lines)))


def _with_code(text: str) -> str:
    """Set what stands between backticks as code."""
    pieces = re.split(r"`([^`]+)`", text)
    return "".join(code(piece) if i % 2 else escape(piece) for i, piece in enumerate(pieces))


def _row(step: Step) -> str:
    def box(colour: str) -> str:
        return _box(_words(step), RED if step.fault or step.caption.startswith("✗") else colour)

    match step.kind:
        case "question":
            cells = {_PERSON: box(GREY), _PERSON + 1: _arrow("→")}
        case "answer" | "remark":
            cells = {_MODEL - 1: _arrow("←"), _MODEL: box(BLUE)}
        case "call":
            cells = {_MODEL: box(BLUE), _MODEL + 1: _arrow("→")}
        case "system" | "sent":
            cells = {_CODE - 1: _arrow("←"), _CODE: box(AMBER)}
            if step.may_have_run:
                cells |= {_CODE + 1: _arrow("?"), _TOOLS: _box(f"<small><i>{_UNCERTAIN}</i></small>", GREY)}
        case "result":
            runs = f"<small>runs</small> {code(clip(step.tool))}<br><small>sends back</small> {_id(step)}"
            cells = {_CODE - 1: _arrow("←"), _CODE: _box(runs, AMBER), _CODE + 1: _arrow("⇄")}
            cells[_TOOLS] = box(GREEN)
    return CLEAR_ROW + "".join(cells.get(column, "<td></td>") for column in range(7)) + "</tr>"


def _words(step: Step) -> str:
    caption = f"<small>{escape(step.caption)}</small>"
    if step.kind in ("call", "sent"):
        caption += f" {_id(step)}"
    parts = [caption, code(step.text) if step.kind == "call" else escape(step.text)]
    if step.note:
        parts.append(f"<small><i>{escape(step.note)}</i></small>")
    if step.fault:
        parts.append(f"<b>✗ {step.fault}</b>")
    return "<br>".join(parts)


def _id(step: Step) -> str:
    # As a block it moves to the next line whole, and wraps only if it is wider than the lane.
    call_id = escape(clip(step.call_id, 40) or "no id")
    return f'<small style="display:inline-block;max-width:100%"><b>[{call_id}]</b></small>'


def _box(content: str, colour: str) -> str:
    style = f"{tint(colour, 0.18)};border-radius:6px;padding:4px 8px"
    return f'<td style="text-align:left;padding:3px"><div style="{style}">{content}</div></td>'


def _arrow(glyph: str) -> str:
    return f'<td style="text-align:center;padding:0;font-size:18px">{glyph}</td>'


def _lines(step: Step, route: bool = True) -> str:
    call_id = f"[{clip(step.call_id, 40) or 'no id'}]"
    lead = {
        "call": f"asks for {call_id}",
        "result": f"runs {clip(step.tool)}, sends back {call_id}",
        "sent": f"{step.caption} {call_id}",
    }.get(step.kind, step.caption)
    margin = f"{_ROUTES[step.kind]:<19}" if route else ""
    lines = [*f"{margin}{lead}: {step.text}".split("\n"), step.note, step.fault and f"✗ {step.fault}"]
    if step.may_have_run:
        lines.append(f"({_UNCERTAIN})")
    return f"\n{' ' * (len(margin) + 2)}".join(filter(None, lines))
