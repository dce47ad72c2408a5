"""The sorts of answer that an exercise can take. Each says so when it is handed another sort."""

import inspect

from langchain_core.tools import BaseTool

from toolcourse.checks.exercise import NotStarted, NotYet, Step
from toolcourse.checks.probes import brief


def a_tool(answer: object) -> None:
    if isinstance(answer, BaseTool):
        return
    if inspect.isroutine(answer):
        raise NotYet(
            f"{answer.__name__} is a plain function, not a tool.", "Put @tool on the line above its def."
        )
    raise _wrong("a tool", answer, "Pass the tool itself, by name, with no brackets or .invoke after it.")


def some_tools(answer: object) -> None:
    if not isinstance(answer, list | tuple):
        raise _wrong("a list of tools", answer, "Put the tools' names in square brackets.")
    if not answer or any(item is ... for item in answer):
        raise NotStarted
    if any(isinstance(item, str) for item in answer):
        raise NotYet("The list holds text, not tools.", "Write each tool's name without quotes.")
    for item in answer:
        a_tool(item)


def a_function(answer: object) -> None:
    if isinstance(answer, BaseTool):
        raise _wrong("a plain function", answer, "Take @tool off: your code calls this one, not the model.")
    if not callable(answer):
        raise _wrong("a function", answer, "Pass the function itself, by name, with no brackets after it.")


def an_instance(kind: type | tuple[type, ...], called: str) -> Step:
    """For any other sort of answer: `an_instance(dict, "a dict")`."""

    def accept(answer: object) -> None:
        if not isinstance(answer, kind):
            raise _wrong(called, answer, "The task says what to pass.")

    return accept


def _wrong(wanted: str, answer: object, advice: str) -> NotYet:
    if isinstance(answer, BaseTool):
        got = f"the tool {answer.name}"
    elif inspect.isroutine(answer) or inspect.isclass(answer):
        got = f"the {'class' if inspect.isclass(answer) else 'function'} {answer.__name__}"
    elif answer is None or isinstance(answer, str | int | float | list | dict):
        got = f"a result or other plain value: {brief(answer)}"
    else:
        got = f"an object of type {type(answer).__name__}"
    return NotYet(f"This check takes {wanted}, but it was given {got}.", advice)
