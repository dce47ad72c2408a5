"""Works out what `show` was handed, and has it drawn."""

from collections.abc import Mapping, ValuesView
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel

from toolcourse.display.markup import Picture, clip
from toolcourse.display.sequence import draw_conversation, draw_reply
from toolcourse.display.steps import conversation_steps, reply_steps, result_step
from toolcourse.display.tools import draw_tools
from toolcourse.errors import CourseError

_ACCEPTED = "show() draws a tool, a list of tools, a model's reply, a list of messages or an agent's result."
_ROLES = ("system", "developer", "user", "human", "assistant", "ai", "tool")


def draw(subject: Any) -> Picture:
    if isinstance(subject, Mapping) and "messages" in subject:
        subject = subject["messages"]
    if isinstance(subject, Mapping) and subject and all(isinstance(v, BaseTool) for v in subject.values()):
        subject = subject.values()
    if _is_message(subject):
        return _draw_message(_as_message(subject))
    items = list(subject) if isinstance(subject, list | tuple | ValuesView) else [subject]
    if not items:
        return Picture("<i>Nothing to show: the list is empty.</i>", "Nothing to show: the list is empty.")
    if any(map(_is_message, items)):
        return draw_conversation(conversation_steps([_as_message(item) for item in items]))
    definitions = [_as_definition(item) for item in items]
    try:
        return draw_tools(definitions)
    except (AttributeError, TypeError, RecursionError) as error:
        raise CourseError(f"This tool's arguments are not a valid JSON schema ({error}).") from None


def _draw_message(message: BaseMessage) -> Picture:
    if isinstance(message, AIMessage):
        from toolcourse.models import reasons_for

        return draw_reply(reply_steps(message), reasons_for(message))
    if isinstance(message, ToolMessage):  # Alone, it is no orphan.
        return draw_conversation([result_step(message)])
    return draw_conversation(conversation_steps([message]))


def _is_message(item: Any) -> bool:
    if isinstance(item, Mapping):
        return "role" in item or (item.get("type") in _ROLES and "content" in item)
    if isinstance(item, tuple):
        return len(item) == 2 and isinstance(item[0], str) and item[0] in _ROLES
    return isinstance(item, BaseMessage) or (isinstance(item, BaseModel) and hasattr(item, "role"))


def _as_message(item: Any) -> BaseMessage:
    if isinstance(item, BaseMessage):
        return item
    if isinstance(item, BaseModel) and _is_message(item):  # A provider SDK's own message.
        item = item.model_dump(exclude_none=True)
    try:
        if isinstance(item, Mapping) and item.get("role") == "assistant":
            calls = item.get("tool_calls") or []
            if all("function" in call for call in calls):
                # This way in keeps malformed arguments, as invalid_tool_calls; the converter raises.
                return AIMessage(item.get("content") or "", additional_kwargs={"tool_calls": calls})
        return convert_to_messages([item])[0]
    except (KeyError, TypeError, ValueError, NotImplementedError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise CourseError(
            f"show() cannot read {clip(repr(item), 120)} as a message: {clip(cause, 200)}. "
            "A conversation holds only messages, such as HumanMessage, AIMessage and ToolMessage."
        ) from None


def _as_definition(item: Any) -> dict[str, Any]:
    if isinstance(item, dict) and "args" in item and "name" in item:
        raise CourseError("This is a tool call. To draw it, pass the whole reply: show(reply).")
    if not (isinstance(item, BaseTool) or callable(item) or _names_a_tool(item)):
        raise CourseError(f"{_ACCEPTED} It was given a value of type {type(item).__name__}: try print().")
    try:
        return convert_to_openai_tool(item)
    except Exception as error:  # Building a schema runs the author's own types and annotations.
        cause = clip(str(error).partition("\n")[0], 300)
        raise CourseError(
            f"LangChain cannot describe this tool to a model ({cause}). lint() says how to mend it."
        ) from None


def _names_a_tool(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    described = item.keys() & {"description", "parameters", "input_schema", "properties"}
    return bool(item.keys() & {"type", "toolSpec"} or (item.keys() & {"name", "title"} and described))
