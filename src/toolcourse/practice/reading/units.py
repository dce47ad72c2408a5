"""What a unit measures, and how it converts."""

import re
from collections.abc import Collection

from toolcourse.practice.reading.english import PREFIXES, UNITS

ENDING = re.compile(r"(?<=t)(er|re)s?$|(?<=ch)es$|(?<=..)s$")  # so "metres" and "meter" are both "met"
SYMBOL = re.compile(r"[nµμumkMG][A-ZΩ][a-z]?")
KNOWN = {
    name: (quantity, size, names)
    for quantity, sizes in UNITS.items()
    for names, size in sizes.items()
    for name in names.split()
}


def _known(unit: str) -> tuple[str, float, str]:
    """The unit's quantity, its size, and all its names."""
    return KNOWN.get(ENDING.sub("", unit.lower()), ("", 0, ""))


def quantity(unit: str) -> str:
    """What the unit measures, or nothing. Months measure time, though not in a fixed number of days."""
    if unit.lower().startswith("pound"):  # it may be money
        return ""
    return _known(unit)[0].removeprefix("calendar ")


def as_unit(word: str) -> str:
    """The word in lower case, unless it is a prefixed symbol: "mW" is not "MW"."""
    return word if SYMBOL.fullmatch(word) else word.lower()


def unit_ratio(unit: str, wanted: Collection[str]) -> float:
    """How many of the unit among the `wanted` words make one `unit`; 0 if that cannot be told."""
    named = _named(wanted)
    measured, given, _ = _known(unit)
    if measured:
        sizes = {size for each, size, _ in map(_known, named) if each == measured}
    else:
        base, given = _unprefixed(unit)
        # "kW" may stand for watts, but "3 windows" are not in kW.
        spelling = ".*".join(base) if SYMBOL.fullmatch(unit) else f"{re.escape(base.removesuffix('s'))}s?$"
        others = map(_unprefixed, named if unit and unit.lower() not in wanted else ())
        sizes = {size for name, size in others if re.match(spelling, name)}
    return given / size if len(sizes) == 1 and (size := sizes.pop()) else 0


def is_another(unit: str, wanted: Collection[str]) -> bool:
    """Whether the `wanted` words name one unit of the same quantity, and `unit` is not it."""
    if not (measured := quantity(unit)):
        return False
    others = {_known(word)[2] for word in _named(wanted) if quantity(word) == measured}
    return len(others) == 1 and _known(unit)[2] not in others


def _named(words: Collection[str]) -> list[str]:
    """The words that surely are units. `second` may be no time, and "weight" is not what kW stand for."""
    plain = (word for word in words if quantity(word) not in ("", "time") or SYMBOL.fullmatch(word))
    return [*plain, *(word for word in words if word.endswith(("s", "z")) or len(word) < 3)]


def _unprefixed(unit: str) -> tuple[str, float]:
    """Any unit may have a metric prefix: "mH" and "millihenries" are thousandths of henries."""
    for (letters, name), size in PREFIXES.items():
        if SYMBOL.fullmatch(unit) and unit[0] in letters:
            return unit[1:].lower().replace("ω", "o"), size
        if unit.startswith(name) and len(unit) > len(name) + 2:
            return unit.removeprefix(name), size
    return unit, 1
