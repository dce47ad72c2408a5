"""Fit the practice model's three tables of weights, and say how they do on cases left out of the fit.

Each table is a logistic regression: the weights that make right options outscore wrong ones, pulled towards
zero, rounded, and dropped if small. `--write` stores them in src/toolcourse/practice/reading/weights.py.
"""

import argparse
import runpy
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from accuracy import DEFAULT_CASES, Case, held_aside
from own_cases import own_cases

from toolcourse.practice.conversation import Message, Request, Tool
from toolcourse.practice.core import respond
from toolcourse.practice.reading import weights
from toolcourse.practice.reading.choosing import Toolbox
from toolcourse.practice.reading.filling import Filler, Row, best_rows, placing
from toolcourse.practice.reading.fitting import Pick, Signs, weigh
from toolcourse.practice.reading.memory import read
from toolcourse.practice.reading.slots import Slot

Choice = list[tuple[Signs, bool]]  # options, and whether each is right
Same = Callable[[Any, Any], bool]
TABLES = {
    "FIT": "Does a value belong in a slot? The signs are in `fitting`, and in `filling.placing`.",
    "REPEAT": "Does a spare value ask for another call? The signs are in `filling`.",
    "WANTED": "Does the question want the tool? The signs are in `wanting`.",
}
PULL, SMALLEST, FOLDS = 0.5, 0.5, 5


def solve(choices: list[Choice]) -> dict[str, float]:
    choices = [choice for choice in choices if len({right for _, right in choice}) == 2]
    options = [option for choice in choices for option in choice]
    names = sorted({name for signs, _ in options for name in signs})
    degrees = np.array([[signs.get(name, 0) for name in names] for signs, _ in options], dtype=float)
    right = np.array([right for _, right in options])
    group = np.repeat(np.arange(len(choices)), [len(choice) for choice in choices])
    found, kept = np.zeros(len(names)), np.ones(len(names), dtype=bool)
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    for step in range(30):  # Newton's method
        if step in (14, 22):
            kept = abs(found) >= SMALLEST
            found *= kept
        used = degrees[:, kept]
        odds = np.exp(used @ found[kept])
        share = odds / np.bincount(group, odds)[group]
        slope = used.T @ (odds * right / np.bincount(group, odds * right)[group] - share) - PULL * found[kept]
        means = np.add.reduceat(used * share[:, None], starts)
        curve = used.T @ (used * share[:, None]) - means.T @ means + PULL * np.eye(len(slope))
        found[kept] += np.linalg.solve(curve, slope).clip(-1, 1)
    return {name: round(float(weight), 1) for name, weight in zip(names, found, strict=True) if weight}


def toolbox(case: Case) -> Toolbox:
    return Toolbox(tuple(Tool(**tool["function"]) for tool in case["tools"]))


def fillers(cases: list[Case]) -> Iterator[tuple[Filler, list[Case]]]:
    """For each case that wants one tool, its values and the expected calls."""
    for case in cases:
        if len(names := {call["name"] for call in case["expected"]}) == 1:
            filler = Filler(toolbox(case).forms[names.pop()], read(case["question"]))
            if all(len(slot.path) == 1 for slot in filler.form.slots):
                yield filler, case["expected"]


def is_right(slot: Slot, pick: Pick | None, calls: list[Case], same: Same) -> bool:
    wanted = [value for call in calls for value in call["args"].get(slot.name, [""])]
    return any(same(pick.content if pick else "", value) for value in wanted)


def row_signs(row: Row) -> Signs:
    total: Counter[str] = Counter()
    for index, (slot, pick) in enumerate(row.items()):
        total.update(pick.signs | placing(dict(list(row.items())[:index]), slot, pick))
    return dict(total)


def fit_values(cases: list[Case], same: Same) -> None:
    """The options are whole rows: those that the weights so far prefer, with and without a nudge to the truth."""
    weights.FIT.clear()
    known = [(filler, calls, {}) for filler, calls in fillers(cases)]
    for _ in range(3):
        choices = []
        for filler, calls, seen in known:
            slots = filler.form.slots
            for nudge, width in ((-1, 8), (20, 3)):
                offers = {
                    s: [
                        replace(
                            p, fit=weigh(p.signs, weights.FIT) + nudge * (is_right(s, p, calls, same) - 0.5)
                        )
                        for p in picks
                    ]
                    for s, picks in filler.offers.items()
                }
                for row in best_rows(offers, width, floor=-np.inf):
                    score = sum(is_right(slot, row.get(slot), calls, same) for slot in slots)
                    seen[tuple((s, p.value) for s, p in row.items())] = row_signs(row), score
            best = max(score for _, score in seen.values())
            choices.append([(signs, score == best) for signs, score in seen.values()])
        weights.FIT.clear()
        weights.FIT.update(solve(choices))


def repeats(cases: list[Case], same: Same) -> Iterator[Choice]:
    for filler, calls in fillers(cases):
        parts = list(filler.parts(filler.offers))
        for offers in parts:
            row = best_rows(offers)[0]
            for slot, pick, signs in filler.spares(offers, row):
                right = len(calls) > len(parts) and is_right(slot, pick, calls, same)
                right = right and not all(is_right(slot, row[slot], [call], same) for call in calls)
                yield [(signs, right), ({}, not right)]


def wants(cases: list[Case]) -> Iterator[Choice]:
    """Every other tool on offer stands for a case in which the right tool is missing."""
    for case in cases:
        box, names = toolbox(case), {call["name"] for call in case["expected"]}
        for step in box.shortlist(read(case["question"])) if len(names) < 2 else []:
            right = step.form.tool.name in names
            if box.is_safe(step) and (right or step.complete or not (names or case["kind"] == "irrelevance")):
                # A sibling of the right tool counts least, as the right one would usually outscore it.
                weight = 4 if right else 1 if names else 3
                yield from [[(box.signs(step), right), ({}, not right)]] * weight


def fit(cases: list[Case], same: Same) -> None:
    # People also type without capitals.
    cases = cases + [c | {"question": c["question"].lower()} for c in cases if c["set"] == "own"]
    fit_values(cases, same)
    for table, choices in ((weights.REPEAT, repeats(cases, same)), (weights.WANTED, wants(cases))):
        table.clear()
        table.update(solve(list(choices)))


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


def main(folder: Path = DEFAULT_CASES, store: bool = False) -> None:
    if not (folder / "score.py").is_file():
        print(f"No score.py in {folder}. Give the folder that holds the cases and their scorer.")
        return
    scorer = runpy.run_path(str(folder / "score.py"))
    cases = [case | {"set": "own"} for case in own_cases()]
    for name in ("learner", "bfcl"):
        loaded = scorer["load"](folder / f"{name}.jsonl")
        held = held_aside(name, loaded)
        cases += [case | {"set": name} for case in loaded if case not in held]
    if store:
        fit(cases, scorer["same"])
        write()
        return
    marks: dict[str, list[tuple[bool, bool]]] = {"learner": [], "bfcl": [], "own": []}
    for left_out in range(FOLDS):
        fit([case for case in cases if fold(case) != left_out], scorer["same"])
        for case in (case for case in cases if fold(case) == left_out and case["kind"] != "lacking"):
            tools = tuple(Tool(**tool["function"]) for tool in case["tools"])
            reply = respond(Request((Message("user", case["question"]),), tools))
            got = [{"name": call.name, "args": call.arguments} for call in reply.calls]
            right_tool = {call["name"] for call in got} == {call["name"] for call in case["expected"]}
            marks[case["set"]].append((right_tool, scorer["calls_match"](got, case["expected"])))
    print("| Cases, cross-validated | n | Right tool | Right call |\n|---|--:|--:|--:|")
    for name, rows in marks.items():
        print(f"| {name} | {len(rows)} | {' | '.join(f'{share:.1%}' for share in np.mean(rows, axis=0))} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=DEFAULT_CASES)
    parser.add_argument("--write", action="store_true", help="fit on all but the held-aside cases, and store")
    options = parser.parse_args()
    main(options.folder, options.write)
