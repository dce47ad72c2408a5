"""Proof that every check tells right answers from wrong ones.

tests/proofs/NN_topic.toml holds the answers; CONTRIBUTING.md gives its format.
"""

import os
import sys
import tomllib
from functools import cache
from pathlib import Path

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from toolcourse import course, shop
from toolcourse.authoring.learner_copy import learner_copy
from toolcourse.checks import catalog

LESSONS = catalog.slugs_by_lesson()
every_lesson = pytest.mark.parametrize("lesson", LESSONS)
every_exercise = pytest.mark.parametrize(
    ("lesson", "slug"), [(lesson, slug) for lesson, slugs in LESSONS.items() for slug in slugs]
)


@cache
def read(folder, lesson):
    return nbformat.read(course.notebook_path(folder, lesson), as_version=4)


@cache
def proofs(lesson):
    return tomllib.loads((Path(__file__).parent / "proofs" / f"{lesson}.toml").read_text(encoding="utf-8"))


def code_cells(folder, lesson):
    return [cell for cell in read(folder, lesson).cells if cell.cell_type == "code"]


def role(cell):
    return cell.metadata.get("nbgrader", {})


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    environment = dict(os.environ)
    yield InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    InteractiveShell.clear_instance()
    os.environ.clear()
    os.environ.update(environment)
    shop.reset()


def run(shell, source):
    result = shell.run_cell(source)
    result.raise_error()
    return result.result


def verdict_on(shell, lesson, slug, answer=None):
    """Check the solution, or `answer` in its place, with no other exercise's cells run."""
    wanted = {None, slug, *proofs(lesson)[slug].get("builds_on", [])}
    shell.user_ns.clear()
    shell.init_user_ns()
    for cell in code_cells("solutions", lesson):
        if cell.metadata.get("toolcourse", {}).get("exercise") not in wanted:
            continue
        if role(cell).get("grade_id") == slug:
            return run(shell, cell.source)
        if role(cell).get("grade_id") == f"{slug}-answer" and answer is not None:
            run(shell, written_out(answer, cell))
        elif not role(cell).get("grade") and "explanation" not in cell.metadata.get("tags", []):
            run(shell, cell.source)
    raise AssertionError(f"no check cell for {slug}")


def written_out(answer, solution_cell):
    """An answer is whole `code`, the `starter`, or the solution with `change = [old, new, ...]` made to it."""
    if answer.get("starter"):
        return solution_cell.metadata.toolcourse.starter
    if "code" in answer:
        return answer["code"]
    source = solution_cell.source
    for old, new in zip(answer["change"][::2], answer["change"][1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


def test_every_lesson_has_checks_and_every_slug_is_its_own():
    slugs = [slug for slugs in LESSONS.values() for slug in slugs]
    assert list(LESSONS) == course.lessons()
    assert len(slugs) == len(set(slugs))


@every_lesson
def test_exercises_are_generated_from_the_solutions(lesson):
    assert read("exercises", lesson) == learner_copy(read("solutions", lesson)), "run `toolcourse refresh`"
    graded = [role(cell)["grade_id"] for cell in code_cells("solutions", lesson) if role(cell).get("grade")]
    assert graded == LESSONS[lesson] == list(proofs(lesson))


@every_lesson
def test_untouched_exercises_run_to_the_end_and_none_passes(shell, lesson):
    for cell in code_cells("exercises", lesson):
        result = run(shell, cell.source)
        if role(cell).get("grade"):
            assert result.state in ("not started", "not yet")


@every_exercise
def test_right_answers_pass(shell, lesson, slug):
    assert 2 <= len(catalog.find(slug).hints) <= 3
    assert proofs(lesson)[slug]["right"]
    for answer in [None, *proofs(lesson)[slug]["right"]]:
        verdict = verdict_on(shell, lesson, slug, answer)
        assert verdict.passed, verdict


@every_exercise
def test_an_answer_hard_coded_to_the_examples_fails(shell, lesson, slug):
    assert verdict_on(shell, lesson, slug, proofs(lesson)[slug]["hard_coded"]).state == "not yet"


@every_exercise
def test_each_likely_mistake_gets_its_own_message(shell, lesson, slug):
    mistakes = proofs(lesson)[slug]["mistakes"]
    reasons = [verdict_on(shell, lesson, slug, mistake).reason for mistake in mistakes]
    for mistake, reason in zip(mistakes, reasons, strict=True):
        assert mistake["says"] in reason
    assert len({mistake["says"] for mistake in mistakes}) >= 2
    assert len(set(reasons)) >= 2
