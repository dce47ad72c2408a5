"""Decide the practice model's reply from the request alone."""

from math import fsum

from toolcourse.practice.conversation import Reply, Request, Tool
from toolcourse.practice.reading import wording
from toolcourse.practice.reading.choosing import Toolbox
from toolcourse.practice.reading.slots import Form
from toolcourse.practice.reading.structured import fill_anyway
from toolcourse.practice.reading.turn import Proposal, Turn, propose


def respond(request: Request) -> Reply:
    tools = tuple(tool for tool in request.tools if request.forced_tool in (None, tool.name))
    if request.tool_choice == "none":
        tools = ()
    must_call = bool(tools) and (request.tool_choice == "required" or request.forced_tool is not None)
    # LangChain asks for a structured answer by forcing a call and adding a tool named after a class.
    formats = [
        t for t in tools if must_call and (t.name[:1].isupper() or t.name.startswith("response_format"))
    ]
    turn = Turn(request.messages, Toolbox(tuple(tool for tool in tools if tool not in formats)))

    proposals = turn.next_calls()
    if must_call and not proposals:
        proposals = _forced_call(turn, tuple(formats) or tools)
    if proposals:
        proposals = proposals if request.parallel_calls else proposals[:1]
        reasons = [reason for proposal in proposals for reason in proposal.reasons]
        return Reply(calls=tuple(proposal.call for proposal in proposals), reasons=reasons)
    if request.response_schema is not None:
        step = fill_anyway(Form(Tool("", "", request.response_schema)), turn)
        answer = propose(step, ["The request asks for JSON that fits a schema."])[0]
        return Reply(wording.as_json(answer.call.arguments), reasons=answer.reasons)
    if turn.attempts:
        return Reply(turn.answer(), reasons=["No further call to make, so I quoted the results."])
    if not tools:
        return wording.no_tools(forbidden=bool(request.tools))
    if turn.steps:
        step = turn.steps[0]
        return wording.lacking(step, step.form.missing(step.rows[0]))
    return wording.no_match(turn.toolbox, turn.question)


def _forced_call(turn: Turn, tools: tuple[Tool, ...]) -> list[Proposal]:
    """The nearest tool, filled as far as can be. Even a forced call is not repeated once it has failed."""
    toolbox = Toolbox(tools)
    form = max(toolbox.forms.values(), key=lambda form: fsum(toolbox.matches(form, turn.question).values()))
    why = f"Chose `{form.tool.name}`: tool_choice demands a call."
    proposal = propose(fill_anyway(form, turn), [why])[0]
    failures = [call.arguments for call, _ in turn.failures if call.name == form.tool.name]
    return [] if proposal.call.arguments in failures or len(failures) > 2 else [proposal]
