"""The folder that a class is given."""

import posixpath
import re
import shutil
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat import NotebookNode

from toolcourse import course
from toolcourse.errors import CourseError
from toolcourse.teaching.assignment import MANIFEST, VERSION, Assignment
from toolcourse.teaching.reports import templates
from toolcourse.teaching.source import Source, course_sources

_LINK_TO_A_NOTEBOOK = re.compile(r"\[([^\]]*)\]\(([^):#]+\.ipynb)(?:#[^)]*)?\)")


def refuse_to_overwrite(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise CourseError(f"{folder} exists already. Choose another --out, or remove it.")


def write_handout(assignment: Assignment, folder: Path) -> None:
    notebooks = {
        f"exercises/{source.name}.ipynb": _exercises(source, assignment) for source in assignment.sources
    }
    lessons = [source.name for source in assignment.sources if not source.own_file]
    for lesson in lessons:
        notebooks[f"notebooks/{lesson}.ipynb"] = nbformat.read(course.notebook_path("notebooks", lesson), 4)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=folder.parent) as aside:
        draft = Path(aside, "handout")
        for name, notebook in notebooks.items():
            if Path(name).stem in lessons:
                _drop_dead_links(notebook, name, set(notebooks))
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            nbformat.write(notebook, draft / name)
        for path in assignment.data_files:
            shutil.copyfile(path, draft / "exercises" / path.name)
        note = templates.get_template("handout.md").render(title=folder.name, sources=assignment.sources)
        (draft / "README.md").write_text(note, encoding="utf-8")
        (draft / MANIFEST).write_text(assignment.manifest(folder), encoding="utf-8")
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)


def _exercises(source: Source, assignment: Assignment) -> NotebookNode:
    notebook = deepcopy(source.released)
    if source.own_file:
        notebook.metadata["toolcourse"] = {"version": VERSION, "own": source.name}
        return notebook
    notebook.metadata["toolcourse"] |= {"version": VERSION, "exercises": assignment.exercises}
    while "toolcourse" not in notebook.cells[-1].metadata:  # the closing cells lead on through the course
        notebook.cells.pop()
    points = {test.name: test.points for test in source.tests}
    if len(points) < len(course_sources()[source.name].tests):
        paragraphs = notebook.cells[0].source.split("\n\n")  # the title, then how many exercises there are
        paragraphs.insert(2, f"**This hand-out sets only {len(points)} of them.**")
        notebook.cells[0].source = "\n\n".join(paragraphs)
    for cell in notebook.cells:
        slug = cell.metadata.get("toolcourse", {}).get("exercise")
        if slug and cell.cell_type == "markdown" and cell.source.startswith("## "):
            heading, newline, task = cell.source.partition("\n")
            cell.source = f"{heading} ({points[slug]:g} point{'s' * (points[slug] != 1)}){newline}{task}"
    return notebook


def _drop_dead_links(notebook: NotebookNode, name: str, present: set[str]) -> None:
    def link_or_text(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), link[2]))
        return link[0] if target in present else link[1]

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _LINK_TO_A_NOTEBOOK.sub(link_or_text, cell.source)
