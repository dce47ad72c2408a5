"""Fit the practice model's three tables of weights, and say how they do on cases left out of the fit.

`--write` stores them in src/toolcourse/practice/reading/weights.py instead.
"""

import argparse
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from accuracy import DEFAULT_CASES, load_scorer, outside_cases
from own_cases import Case, own_cases
from regression import Choice, solve

from toolcourse.practice.conversation import Message, Request, Tool
from toolcourse.practice.core import respond
from toolcourse.practice.reading import weights
from toolcourse.practice.reading.choosing import Toolbox
from toolcourse.practice.reading.filling import Filler, Row
from toolcourse.practice.reading.memory import read
from toolcourse.practice.reading.planning import clauses, parting
from toolcourse.practice.reading.slots import Slot
from toolcourse.practice.reading.weighing import Signs, summed
from toolcourse.practice.reading.words import Passage

Readings = dict[str, tuple[Signs, float]]  # the signs and the merit of each
TABLES = {
    "FIT": "Does a value belong in a slot? The signs are in `fitting`, `listing` and `filling`.",
    "WANTED": "Does the question want the tool? The signs are in `wanting`.",
    "ANOTHER": "Does a clause ask for another tool than the last one? The signs are in `planning`.",
}
ROUNDS, FOLDS = 5, 4


def variations(case: Case) -> Iterator[Case]:
    """People also type without capitals, name tools badly, and leave out a value that they should give."""
    if case["set"] == "own" and case["kind"] != "typed" and not case["id"].startswith("documented"):
        # Phones add the first capital.
        retyped = str.capitalize if len(case["question"]) % 3 == 0 else str.lower
        yield case | {"question": retyped(case["question"])}
        names = {tool["function"]["name"]: f"step_{index}" for index, tool in enumerate(case["tools"])}
        tools = [{"function": t["function"] | {"name": names[t["function"]["name"]]}} for t in case["tools"]]
        calls = [call | {"name": names[call["name"]]} for call in case["expected"]]
        yield case | {"tools": tools, "expected": calls}
    if case["kind"] == "lacking":
        yield from [case] * 2  # a stray word sent as a value is worse than a question, so these count thrice
    if case["kind"] == "direct" and len(case["expected"]) == 1:
        (call,) = case["expected"]
        for name, (value, *_) in call["args"].items():
            said = rf" (?:in|for|of|to|from|at|about|on|by) (?:the |my )?{re.escape(str(value))}\b"
            if value and isinstance(value, str) and re.search(said, case["question"]):
                lacking = call | {"args": call["args"] | {name: [""]}}
                yield case | {"question": re.sub(said, "", case["question"]), "expected": [lacking]}


def tools_of(case: Case) -> tuple[Tool, ...]:
    return tuple(Tool(**tool["function"]) for tool in case["tools"])


def opened(case: Case) -> tuple[Toolbox, Passage, set[str]]:
    """The tools, the question, and the names of the right tools."""
    toolbox = Toolbox(tools_of(case))
    return toolbox, toolbox.respelt(read(case["question"])), {call["name"] for call in case["expected"]}


def readings(case: Case, scorer: Case) -> Readings:
    """The readings that the weights so far prefer, with a nudge away from the truth and one towards it."""
    (toolbox, question, names), calls = opened(case), case["expected"]
    if len(names) != 1 or any(len(slot.path) > 1 for slot in toolbox.forms[calls[0]["name"]].slots):
        return {}
    filler = Filler(toolbox.forms[calls[0]["name"]], question)

    def is_right(slot: Slot, content: Any, among: list[Case], *, or_item: bool = False) -> bool:
        wanted = [value for call in among for value in call["args"].get(slot.name, [""])]
        wanted += [item for value in wanted if or_item and isinstance(value, list) for item in value]
        return any(scorer["same"](content, value) for value in wanted)

    def merit(rows: list[Row]) -> float:
        """Wholly right calls are best. Short of that, a blank is better than a wrong value."""
        got = [{slot.name: pick.content for slot, pick in row.items()} for row in rows]
        whole = scorer["calls_match"]([calls[0] | {"args": args} for args in got], calls)
        right = sum(
            max(sum(is_right(s, args.get(s.name, ""), [call]) for s in filler.form.slots) for args in got)
            for call in calls
        )
        wrong = sum(not is_right(slot, pick.content, calls) for slot, pick in rows[0].items())
        return 100 * whole + right - abs(len(got) - len(calls)) - wrong / 4

    found = {}
    for nudge, width in ((-1, 8), (12, 6)):
        offers = {
            slot: [
                replace(p, fit=p.fit + (nudge if is_right(slot, p.content, calls, or_item=True) else -nudge))
                for p in picks
            ]
            for slot, picks in filler.offers.items()
        }
        for reading in filler.readings(offers, width):
            key = repr([[(s.name, p.value, len(p.items)) for s, p in row.items()] for row in reading.parts])
            found[key] = summed(reading.signs), merit(filler.calls(reading))
    return found


def fillings(cases: list[Case], scorer: Case) -> list[list[Choice]]:
    """For each case, a choice among all the readings that any round of fitting has met."""
    weights.FIT.clear()
    met: list[Readings] = [{} for _ in cases]
    for _ in range(ROUNDS):
        choices = []
        for case, seen in zip(cases, met, strict=True):
            seen |= readings(case, scorer)
            best = max((merit for _, merit in seen.values()), default=0)
            choices.append([[(signs, merit == best) for signs, merit in seen.values()]])
        refit("FIT", choices)
    return choices


def wantings(case: Case) -> list[Choice]:
    """The options are the tools, and no tool."""
    toolbox, question, names = opened(case)
    steps = [step for step in toolbox.shortlist(question) if not step.objection] if len(names) < 2 else []
    right = [(step.signs, True) for step in steps if step.form.tool.name in names]
    wrong = [(s.signs, False) for s in steps if s.form.tool.name not in names]
    if not names:
        return [[*wrong, ({}, True)]] * 12  # a wrong call is worse than a refusal
    # Without the right tool, no tool is right. Such a case is made up, so it counts for less.
    others = [tool for tool in case["tools"] if tool["function"]["name"] not in names]
    without = wantings(case | {"tools": others, "expected": []})[:1]
    return [[*right, *wrong, ({}, False)]] * 8 + without


def partings(case: Case) -> list[Choice]:
    toolbox, question, names = opened(case)
    choices = []
    for (_, last), (_, step) in pairwise(clauses(toolbox, question)):
        if last.form is not step.form:
            right = {last.form.tool.name, step.form.tool.name} <= names
            choices += [[(parting(toolbox, question, last, step), right), ({}, not right)]] * 2
    return choices


def refit(table: str, choices: list[list[Choice]]) -> None:
    getattr(weights, table).clear()
    getattr(weights, table).update(solve([choice for each in choices for choice in each]))


def fold(case: Case) -> int:
    """Cases that share their tools, or their question, stay together."""
    key = case["question"] if case["set"] == "bfcl" else case["id"].rpartition("-")[0]
    return zlib.crc32(key.encode()) % FOLDS


def write() -> None:
    lines = ['"""What each sign is worth. A sum above 0 means yes. Written by benchmarks/fit_weights.py."""']
    for name, question in TABLES.items():
        ranked = sorted(getattr(weights, name).items(), key=lambda item: -item[1])
        lines += ["", f"# {question}", f"{name} = {{", *(f'    "{k}": {v},' for k, v in ranked), "}"]
    Path(weights.__file__).write_text("\n".join(lines) + "\n", encoding="utf-8")


def marked(case: Case, scorer: Case) -> tuple[bool, bool]:
    reply = respond(Request((Message("user", case["question"]),), tools_of(case)))
    got = [{"name": call.name, "args": call.arguments} for call in reply.calls]
    right_tool = {call["name"] for call in got} == {call["name"] for call in case["expected"]}
    return right_tool, scorer["calls_match"](got, case["expected"])


def main(folder: Path = DEFAULT_CASES, store: bool = False) -> None:
    if not (scorer := load_scorer(folder)):
        return
    sets = {name: fitted for name, (fitted, _) in outside_cases(folder, scorer).items()}
    sets["own"] = own_cases("fitted/*")
    plain = [case | {"set": name} for name in sets for case in sets[name]]
    cases = plain + [other for case in plain for other in variations(case)]
    choices = {"FIT": fillings(cases, scorer)}
    for table, choose in (("WANTED", wantings), ("ANOTHER", partings)):  # each builds on the one before
        choices[table] = list(map(choose, cases))
        refit(table, choices[table])
    if store:
        write()
        return
    marks: dict[str, list[tuple[bool, bool]]] = {name: [] for name in sets}
    for left_out in range(FOLDS):
        for table, each in choices.items():
            refit(table, [own for case, own in zip(cases, each, strict=True) if fold(case) != left_out])
        for case in (case for case in plain if fold(case) == left_out and case["kind"] != "lacking"):
            marks[case["set"]].append(marked(case, scorer))
    print("| Cases, cross-validated | n | Right tool | Right call |\n|---|--:|--:|--:|")
    for name, rows in marks.items():
        print(f"| {name} | {len(rows)} | {' | '.join(f'{share:.1%}' for share in np.mean(rows, axis=0))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=DEFAULT_CASES)
    parser.add_argument("--write", action="store_true", help="fit on all but the held-aside cases, and store")
    options = parser.parse_args()
    main(options.folder, options.write)
