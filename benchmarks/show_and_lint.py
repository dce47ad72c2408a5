"""CPU time of `show` and `lint` on small and large inputs, beside LangChain's nearest step."""

import io
import statistics
import time
from contextlib import redirect_stdout

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import StructuredTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from toolcourse import lint, show


def conversation(length):
    messages = []
    for n in range(length):
        messages += [
            HumanMessage(f"Where is order {n}?"),
            AIMessage("", tool_calls=[{"name": "find_order", "args": {"number": n}, "id": f"call_{n}"}]),
            ToolMessage(f"Order {n} left the shop on Monday.", tool_call_id=f"call_{n}"),
            AIMessage("It left the shop on Monday."),
        ]
    return messages[:length]


def count_stock(product: str, size: int = 26) -> str:
    return f"{product} {size}"


def toolbox(size):
    return [
        StructuredTool.from_function(count_stock, name=f"count_{n}", description=f"Count stock in shop {n}.")
        for n in range(size)
    ]


def milliseconds(action, make, size):
    """The median of five runs after a warm-up. Inputs are new each time, as tools cache their schemas."""
    times = []
    for _ in range(6):
        subject = make(size)
        with redirect_stdout(io.StringIO()):
            start = time.process_time()
            action(subject)
            times.append(time.process_time() - start)
    return statistics.median(times[1:]) * 1000


def main():
    def pretty_print(messages):
        for message in messages:
            message.pretty_print()

    def convert(tools):
        return [convert_to_openai_tool(tool) for tool in tools]

    print("| Job | CPU ms | For scale | CPU ms |\n|---|--:|---|--:|")
    for size in (10, 1000):
        ours, theirs = (milliseconds(action, conversation, size) for action in (show, pretty_print))
        print(f"| `show`, {size:,} messages | {ours:.2f} | `pretty_print`, text only | {theirs:.2f} |")
    for size in (3, 300):
        ours, theirs = (milliseconds(action, toolbox, size) for action in (lint, convert))
        print(f"| `lint`, {size} tools | {ours:.2f} | building their schemas alone | {theirs:.2f} |")


if __name__ == "__main__":
    main()
