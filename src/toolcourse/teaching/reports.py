"""grades.csv, a feedback page for each learner, and the class report."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mode

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from toolcourse.teaching import results
from toolcourse.teaching.grading import Grade
from toolcourse.teaching.matching import Filled
from toolcourse.teaching.spreadsheet import as_text, number, write_csv
from toolcourse.teaching.survey import Survey

templates = Environment(
    loader=PackageLoader("toolcourse.teaching"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
templates.filters["number"] = number


@dataclass(frozen=True)
class Row:
    grade: Grade
    learner: str
    page: str


class Reports:
    def __init__(self, folder: Path, survey: Survey) -> None:
        self.rows: list[Row] = []
        self._folder = folder
        self._namesakes = Counter(work.submission.learner for work in survey.works)
        self._pages: set[str] = set()
        keys = [(source.name, test.name) for source in survey.sources.values() for test in source.tests]
        uses = Counter([name for _, name in keys] + ["learner", "total", "possible", "notes"])
        self._columns = {key: key[1] if uses[key[1]] == 1 else "/".join(key) for key in keys}
        (folder / results.FEEDBACK).mkdir()

    def add(self, grade: Grade) -> None:
        handed = grade.submission
        shared = self._namesakes[handed.learner] > 1 and handed.lms_id
        learner = f"{handed.learner} ({handed.lms_id})" if shared else handed.learner
        page = self._page_name(f"{handed.learner} {handed.lms_id}")
        self._render("feedback.html", page, learner=learner, grade=grade)
        for (
            marked
        ) in grade.marked.values():  # so that a large class takes little more memory than a small one
            marked.marks = [replace(mark, message="") for mark in marked.marks]
            marked.errors = []
        self.rows.append(Row(grade, learner, page))

    def finish(self, filled: Filled | None) -> None:
        header = ["learner", "total", "possible", *map(as_text, self._columns.values()), "notes"]
        write_csv(self._folder / results.GRADES, [header, *map(self._csv_row, self.rows)])
        outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        mistakes: Counter[tuple[str, str]] = Counter()
        for row in self.rows:
            for source, marked in row.grade.marked.items():
                for mark in marked.marks:
                    exercise = self._columns[source, mark.test.name]
                    outcomes[exercise][
                        "passed" if mark.passed else "failed" if mark.mistake else "untried"
                    ] += 1
                    if mark.mistake:
                        mistakes[exercise, mark.mistake] += 1
        graded = [row.grade for row in self.rows if row.grade.total is not None]
        self._render(
            "report.html",
            results.REPORT,
            rows=self.rows,
            totals=[grade.total for grade in graded],
            possible=mode(grade.possible for grade in graded) if graded else None,
            outcomes=outcomes,
            mistakes=mistakes.most_common(12),
            filled=filled,
        )

    def _csv_row(self, row: Row) -> list[str]:
        grade = row.grade
        points = {
            (name, mark.test.name): mark.points
            for name, marked in grade.marked.items()
            for mark in marked.marks
        }
        numbers = [grade.total, grade.possible if grade.owed else None, *map(points.get, self._columns)]
        return [as_text(row.learner), *map(number, numbers), as_text("; ".join(grade.notes))]

    def _page_name(self, learner: str) -> str:
        stem = re.sub(r"[^\w-]+", "_", learner)[:60].strip("_") or "learner"
        while stem.casefold() in self._pages or re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", stem):
            stem += f"_{len(self._pages)}"
        self._pages.add(stem.casefold())
        return f"{results.FEEDBACK}/{stem}.html"

    def _render(self, template: str, name: str, **values: object) -> None:
        (self._folder / name).write_text(templates.get_template(template).render(values), encoding="utf-8")
