"""`toolcourse grade` beside `nbgrader autograde` on one made-up class, and then on ten times as many. Linux.

python benchmarks/grading.py [--learners 100] [--lesson 03]
"""

import argparse
import random
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from toolcourse import course

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import classroom


def make_class(size: int, lesson: str) -> dict[str, list[str]]:
    """What each learner solved: four exercises in five. The capstone's build on each other, so they go in order."""
    chance, slugs = random.Random(0), classroom.slugs(lesson)
    picks = ([slug for slug in slugs if chance.random() < 0.8] for _ in range(size))
    return {
        f"learner{n}": slugs[: len(each)] if "capstone" in lesson else each for n, each in enumerate(picks)
    }


def notebooks(solved: dict[str, list[str]], lesson: str) -> dict[str, bytes]:
    return {name: classroom.as_bytes(classroom.answered(slugs, lesson)) for name, slugs in solved.items()}


def megabytes(process: psutil.Process) -> float:
    """Of the whole family, counting a shared page once."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total / 2**20


def ours(folder: Path, solved: dict[str, list[str]], lesson: str) -> tuple[float, float, int]:
    """Seconds from the zip to the marks and feedback pages, peak memory, and totals that are right."""
    files = notebooks(solved, lesson)
    names = [f"{name}_{number}_{number}_hw.ipynb" for number, name in enumerate(files, 1)]
    download = classroom.write_zip(folder / "canvas.zip", dict(zip(names, files.values(), strict=True)))
    command = classroom.command("grade", download, "--out", folder / "results")
    start, peak = time.perf_counter(), 0.0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as grader:
        while grader.returncode is None:
            peak = max(peak, megabytes(psutil.Process(grader.pid)))
            with suppress(subprocess.TimeoutExpired):
                grader.wait(0.5)
    seconds = time.perf_counter() - start
    if grader.returncode:
        raise subprocess.CalledProcessError(grader.returncode, command)
    rows = classroom.read_csv(folder / "results" / "grades.csv")
    return seconds, peak, sum(row["total"] == str(len(solved[row["learner"]])) for row in rows)


def theirs(folder: Path, solved: dict[str, list[str]], lesson: str) -> tuple[float, int]:
    """Of `autograde` alone, which uses one core: feedback and export are further commands."""
    nbgrader = classroom.nbgrader_course(folder, notebooks(solved, lesson), lesson)
    start = time.perf_counter()
    nbgrader("autograde", "hw")
    seconds = time.perf_counter() - start
    totals = {name: sum(classroom.nbgrader_marks(folder, name, lesson).values()) for name in solved}
    return seconds, sum(totals[name] == len(slugs) for name, slugs in solved.items())


def main(learners: int = 100, lesson: str = "03") -> None:
    lesson = course.find_lesson(lesson)
    usual, large = make_class(learners, lesson), make_class(10 * learners, lesson)
    with TemporaryDirectory() as folder:
        baseline, right = theirs(Path(folder, "nbgrader"), usual, lesson)
        rows = [("nbgrader autograde", learners, baseline, "", right)]
        for solved in (usual, large):
            seconds, peak, right = ours(Path(folder), solved, lesson)
            rows.append(("toolcourse grade", len(solved), seconds, f"{peak:.0f}", right))
    print(f"| {lesson} | Submissions | Seconds | Seconds each | Times as fast | Peak MB | Totals right |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, size, seconds, memory, right in rows:
        each = seconds / size
        print(
            f"| {name} | {size} | {seconds:.1f} | {each:.3f} | {baseline / learners / each:.1f} | {memory} | {right} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", type=int, default=100)
    parser.add_argument("--lesson", default="03")
    main(**vars(parser.parse_args()))
