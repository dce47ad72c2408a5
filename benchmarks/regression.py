"""Logistic regression over choices: the weights that make right options outscore wrong ones."""

import numpy as np

from toolcourse.practice.reading.weighing import Signs

Choice = list[tuple[Signs, bool]]  # options, and whether each is right
PULL = 2.0  # towards zero
SMALLEST = 0.4  # a lighter weight is dropped, to keep the tables short
RAREST = 10  # so is a sign that fewer options show


def solve(choices: list[Choice]) -> dict[str, float]:
    choices = [choice for choice in choices if len({right for _, right in choice}) == 2]
    options = [option for choice in choices for option in choice]
    names = sorted({name for signs, _ in options for name in signs})
    column = {name: index for index, name in enumerate(names)}
    degrees = np.zeros((len(options), len(names)))
    for row, (signs, _) in enumerate(options):
        degrees[row, [column[name] for name in signs]] = list(signs.values())
    right = np.array([right for _, right in options])
    group = np.repeat(np.arange(len(choices)), [len(choice) for choice in choices])
    starts = np.flatnonzero(np.diff(group, prepend=-1))
    found, kept = np.zeros(len(names)), np.count_nonzero(degrees, axis=0) >= RAREST
    for _ in range(3):
        found, used = found * kept, degrees[:, kept]
        for _ in range(8):  # Newton's method
            scores = used @ found[kept]
            odds = np.exp(scores - np.maximum.reduceat(scores, starts)[group]) + 1e-30
            share = odds / np.bincount(group, odds)[group]
            slope = used.T @ (odds * right / np.bincount(group, odds * right)[group] - share)
            means = np.add.reduceat(used * share[:, None], starts)
            curve = used.T @ (used * share[:, None]) - means.T @ means + PULL * np.eye(len(slope))
            found[kept] += np.linalg.solve(curve, slope - PULL * found[kept]).clip(-1, 1)
        kept = abs(found) >= SMALLEST
    return {name: round(float(weight), 2) for name, weight in zip(names, found, strict=True) if weight}
