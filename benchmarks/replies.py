"""How long a reply takes, and how that grows. With TOOLCOURSE_MODEL set, a real model is timed beside it."""

import statistics
import time

from langchain_core.messages import AIMessage

from toolcourse import chat_model, practice_model, settings

QUESTIONS = [
    "What is the weather in Bergen?",
    "Convert 25 miles to kilometres.",
    "Find books by Ursula Le Guin.",
    "What is the weather in Porto and in Graz?",
    "Tell me a joke.",
]


def definition(name, description, **arguments):
    properties = {argument: {"type": kind} for argument, kind in arguments.items()}
    schema = {"type": "object", "properties": properties, "required": list(arguments)}
    return {"name": name, "description": description, "parameters": schema}


TOOLS = [
    definition("get_weather", "Get the current weather in a city.", city="string"),
    definition("convert_miles", "Convert miles to kilometres.", miles="number"),
    definition("find_books", "Find the books that an author wrote.", author="string"),
]


def seconds(model, tools, inputs):
    bound, times = model.bind_tools(tools), []
    for each in inputs:
        began = time.perf_counter()
        bound.invoke(each)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def many_tools(count):
    return [definition(f"read_gauge_{n}", f"Read gauge {n} in a city.", city="string") for n in range(count)]


def main():
    print("| A reply, through LangChain's client | Median |\n|:--|--:|")
    ours = seconds(practice_model(), TOOLS, QUESTIONS * 10)
    print(f"| Three tools, one question | {ours * 1000:.1f} ms |")
    if not settings.model_choice().is_practice:
        real = seconds(chat_model(), TOOLS, QUESTIONS)
        print(f"| The same, on the real model | {real:.1f} s, or {real / ours:,.0f} times as long |")
    growth = {
        "13 and 128 tools": [(many_tools(n), "Read gauge 7 in Bergen.") for n in (13, 128)],
        "20, 200 and 2,000 messages": [
            (TOOLS, [QUESTIONS[1], AIMessage("It is 40.")] * (n // 2) + QUESTIONS[:1])
            for n in (20, 200, 2000)
        ],
        "A message of 10 kB, 100 kB and 1 MB": [
            (TOOLS, "We rode far today. " * (n // 19) + QUESTIONS[0]) for n in (10_000, 100_000, 1_000_000)
        ],
    }
    for label, cases in growth.items():
        times = (seconds(practice_model(), tools, [messages] * 5) for tools, messages in cases)
        print(f"| {label} | {', '.join(f'{each * 1000:.0f} ms' for each in times)} |")


if __name__ == "__main__":
    main()
