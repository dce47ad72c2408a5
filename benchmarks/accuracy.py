"""How often the practice model picks the right tool and makes the right call.

The scorer and two sets of cases (score.py, learner.jsonl, bfcl.jsonl) are kept outside the project.
"""

import argparse
import runpy
from pathlib import Path

from own_cases import Case, own_cases

from toolcourse import practice_model

DEFAULT_CASES = Path(__file__).resolve().parents[2] / "shared" / "tool-calling"


def held_aside(name: str, cases: list[Case]) -> list[Case]:
    """The cases that are neither read nor fitted on. Of the learner cases, they are whole domains."""
    if name == "bfcl":
        return cases[5::6]
    domains = sorted({case["id"].rpartition("-")[0] for case in cases})[2::3]
    return [case for case in cases if case["id"].rpartition("-")[0] in domains]


def load_scorer(folder: Path) -> Case | None:
    if not (folder / "score.py").is_file():
        print(f"No score.py in {folder}. Give the folder that holds the cases and their scorer.")
        return None
    return runpy.run_path(str(folder / "score.py"))


def outside_cases(folder: Path, scorer: Case) -> dict[str, tuple[list[Case], list[Case]]]:
    """Of each set, the cases to fit on and those held aside."""
    sets = {}
    for name in ("learner", "bfcl"):
        cases = scorer["load"](folder / f"{name}.jsonl")
        held = held_aside(name, cases)
        sets[name] = [case for case in cases if case not in held], held
    return sets


def as_scored(case: Case) -> Case:
    """When a required value is lacking, it is right to make no call."""
    return case | {"expected": []} if case["kind"] == "lacking" else case


def main(folder: Path = DEFAULT_CASES) -> None:
    if not (scorer := load_scorer(folder)):
        return
    print(
        "| Cases | Kind | Fitted on: n | Right tool | Right call | Held aside: n | Right tool | Right call |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    sets = {
        f"own, {style}": (own_cases(f"fitted/{style}*"), own_cases(f"unseen/{style}*"))
        for style in ("beginner", "described", "documented")
    }
    for name, (fitted, held) in (outside_cases(folder, scorer) | sets).items():
        parts = [
            scorer["score"](practice_model(), list(map(as_scored, part)))["kinds"] for part in (fitted, held)
        ]
        for kind in sorted(parts[0], key=lambda kind: kind == "all"):
            cells = [
                f"{part[kind]['n']} | {part[kind]['tool']:.0%} | {part[kind]['call']:.0%}" for part in parts
            ]
            print(f"| {name} | {kind} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=DEFAULT_CASES)
    main(parser.parse_args().folder)
