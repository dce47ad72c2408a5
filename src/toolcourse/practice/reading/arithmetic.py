"""Take "3 plus 4 times 5" apart into one call for each operation. The tools do all the sums."""

import ast
from collections.abc import Callable
from dataclasses import replace

from toolcourse.practice.reading.choosing import Step, Toolbox
from toolcourse.practice.reading.converting import as_number
from toolcourse.practice.reading.memory import read
from toolcourse.practice.reading.values import find_formulas

SIGNS = {ast.Add: "plus", ast.Sub: "minus", ast.Mult: "times", ast.Div: "/", ast.Pow: "^"}


def operations(step: Step, toolbox: Toolbox, result_of: Callable[[Step], str]) -> list[Step]:
    """The operations whose numbers are known by now; nothing if the step holds no nested formula."""
    formula = next(find_formulas(step.passage), None)
    if (
        not formula
        or len(formula.text) > 200
        or any(slot.type == "string" or slot.many for slot in step.form.slots)
    ):
        return []
    try:
        tree = ast.parse(formula.text.replace("^", "**"), mode="eval").body
    except SyntaxError:
        return []
    steps: list[Step] = []

    def work_out(node: ast.expr) -> float | None:
        if not isinstance(node, ast.BinOp):
            return as_number(ast.unparse(node))
        left, right = work_out(node.left), work_out(node.right)
        if left is None or right is None or type(node.op) not in SIGNS:
            return None
        operation = toolbox.best(read(f"{left} {SIGNS[type(node.op)]} {right}"))
        if not operation or not operation.complete:
            return None
        steps.append(replace(operation, matched=toolbox.matches(operation.form, step.passage)))
        return as_number(result_of(operation))

    if sum(isinstance(node, ast.BinOp) for node in ast.walk(tree)) > 1:
        work_out(tree)
    return steps
