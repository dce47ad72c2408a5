"""Every choice is made one way: list the signs that hold, and add up what `weights` says they are worth."""

from collections.abc import Iterable
from math import fsum

Signs = dict[str, float]  # how far each sign holds, mostly from 0 to 1


def weigh(signs: Signs, weights: dict[str, float]) -> float:
    # `sum` rounds differently from Python 3.12 on, which would break ties another way.
    return fsum(weights[sign] * degree for sign, degree in signs.items() if sign in weights)


def summed(several: Iterable[Signs]) -> Signs:
    total: Signs = {}
    for signs in several:
        total |= {sign: total.get(sign, 0) + degree for sign, degree in signs.items() if degree}
    return total
