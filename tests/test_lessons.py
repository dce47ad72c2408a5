"""What holds for every notebook, beyond the stored outputs that nbval compares."""

import re
from urllib.parse import unquote

import nbformat
import pytest

from toolcourse import course
from toolcourse.authoring.execution import execute

NOTEBOOKS = sorted(path for folder in course.FOLDERS for path in (course.ROOT / folder).glob("*.ipynb"))
PAGES = sorted([*course.ROOT.glob("*.md"), *course.ROOT.glob("docs/*.md")])
ON_THE_CHOSEN_MODEL = [
    path
    for path in NOTEBOOKS
    if path.parent.name == "notebooks" and "chat_model()" in path.read_text("utf-8")
]


def label(path):
    return f"{path.parent.name}/{path.name}"


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


def prose(path):
    text = (
        path.read_text("utf-8")
        if path.suffix == ".md"
        else "\n".join(c.source for c in cells(path, "markdown"))
    )
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)


@pytest.mark.parametrize("wire", ["responses", "anthropic"])
@pytest.mark.parametrize("path", ON_THE_CHOSEN_MODEL, ids=label)
def test_a_lesson_runs_through_the_other_wire_formats(path, wire):
    notebook = nbformat.read(path, as_version=4)
    execute(notebook, TOOLCOURSE_MODEL=f"practice:{wire}")
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")


@pytest.mark.parametrize("path", [path for path in NOTEBOOKS if path.parent.name != "exercises"], ids=label)
def test_nbval_compares_every_cell(path):
    for cell in cells(path, "code"):
        tags = set(cell.metadata.get("tags", []))
        assert cell.execution_count, "nbval skips a cell that was never run"
        assert tags <= {"raises-exception", "explanation"} and "NBVAL_" not in cell.source
        assert ("raises-exception" in tags) == any(output.output_type == "error" for output in cell.outputs)
        assert not any(output.get("name") == "stderr" for output in cell.outputs), cell.source


@pytest.mark.parametrize("path", NOTEBOOKS + PAGES, ids=label)
def test_every_link_within_the_course_leads_somewhere(path):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(path))):
        name, _, anchor = unquote(link).partition("#")
        target = path.parent / name if name else path
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.+)", prose(target), flags=re.MULTILINE)
            assert anchor.lower() in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ], link
