"""The notebook that a learner gets, made from the one with the answers."""

from copy import deepcopy

from nbformat import NotebookNode, from_dict


def learner_copy(solutions: NotebookNode) -> NotebookNode:
    """Starters for answers, no explanations, no outputs, and a hint cell under each check."""
    notebook = deepcopy(solutions)
    cells = []
    for cell in notebook.cells:
        if "explanation" in cell.metadata.get("tags", []):
            continue
        cells.append(cell)
        ours = cell.metadata.get("toolcourse", {})
        if cell.cell_type == "code":
            cell.update(source=ours.get("starter", cell.source), outputs=[], execution_count=None)
        if "exercise" in ours and cell.metadata.get("nbgrader", {}).get("grade"):
            cells.append(_hint_cell(ours["exercise"], f"{cell.id}-hint"))
    notebook.cells = cells
    return notebook


def _hint_cell(slug: str, cell_id: str) -> NotebookNode:
    cell: NotebookNode = from_dict(
        {
            "cell_type": "code",
            "id": cell_id,
            "metadata": {"toolcourse": {"exercise": slug}},
            "source": f'# For a hint, delete the # that starts the next line, and run this cell.\n# hint("{slug}")',
            "outputs": [],
            "execution_count": None,
        }
    )
    return cell
