"""Each lesson's first cell and whole run in a new kernel, and each check in a warm one."""

import statistics
import subprocess
import sys
from datetime import datetime

import nbformat

from toolcourse import course
from toolcourse.authoring.execution import execute

IMPORT = "import time; t = time.perf_counter(); import langchain_openai; print(time.perf_counter() - t)"


def cell_seconds(notebook):
    """Each code cell, with the time that the kernel was busy on it."""
    execute(notebook, timed=True)
    for cell in notebook.cells:
        if stamps := cell.metadata.get("execution"):
            began, ended = (datetime.fromisoformat(stamps[f"iopub.status.{s}"]) for s in ("busy", "idle"))
            yield cell, (ended - began).total_seconds()


def check_seconds(lesson):
    notebook = nbformat.read(course.notebook_path("solutions", lesson), as_version=4)
    checks = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("grade")]
    notebook.cells += [nbformat.v4.new_code_cell(cell.source) for cell in checks]
    again = list(cell_seconds(notebook))[-len(checks) :]
    return {cell.metadata.nbgrader.grade_id: took for cell, (_, took) in zip(checks, again, strict=True)}


def main():
    print("| Lesson | First cell | Whole run | Median check | Slowest check |\n|:--|--:|--:|--:|:--|")
    every_check = []
    for lesson in course.lessons():
        notebook = nbformat.read(course.notebook_path("notebooks", lesson), as_version=4)
        cells, checks = [took for _, took in cell_seconds(notebook)], check_seconds(lesson)
        every_check += checks.values()
        slowest = max(checks, key=checks.get)
        print(
            f"| {lesson} | {cells[0]:.1f} s | {sum(cells):.1f} s | {statistics.median(checks.values()) * 1000:.0f} ms"
            f" | {checks[slowest] * 1000:,.0f} ms, `{slowest}` |",
            flush=True,
        )
    importing = statistics.median(
        float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(5)
    )
    median = statistics.median(every_check)
    print(
        f"\nThe median of all {len(every_check)} checks is {median * 1000:.0f} ms, which is {median / importing:.3f} "
        f"of the {importing:.2f} s that importing `langchain_openai` takes."
    )


if __name__ == "__main__":
    main()
