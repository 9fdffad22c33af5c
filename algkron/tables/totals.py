"""Rows of a list that hold no cases of their own: totals and percentages."""

import re
from typing import Any

import numpy as np

from algkron.errors import InputError, brief
from algkron.tables.labels import Column, Place, folded, is_percentage, is_total
from algkron.tables.options import Options
from algkron.tables.questions import levels_option, option

_CHECKED = 50  # rows of one label that are added up; so many never agree by chance
_HEAVIEST = 8  # A label of totals has the most cases, but for the totals of other variables.

Found = dict[Column, list[Any]]
"""Some labels of some columns."""


def plain_rows(
    columns: list[Column],
    counted: Column | None,
    options: Options,
    given: dict[Any, list[Any]],
    room: dict[Any, int],
    where: Place,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's count, and a mask without the omitted rows and the recognised totals.

    A total is recognised if it is named as one and adds up. Ask about any other line that does
    just one of the two, unless its levels are `given` or the model has `room` for it.
    """
    rows = ~_marked({c: [x for x in c.texts if str(x) in options.omit] for c in columns})
    unlisted = [column for column in columns if column.name not in given]

    def has_room(column: Column) -> bool:
        return room.get(column.name) == len(np.unique(column.codes[rows & ~column.absent]))

    totals, shares = (
        {c: [x for x in c.levels if test(x) and x not in options.omit] for c in unlisted}
        for test in (is_total, is_percentage)
    )
    if counted is None:  # Among cases, a total is a single row.
        alone = {c: x for c, x in totals.items() if x and _marked({c: x}).sum() == 1}
        _ask("is named as a total", {c: x for c, x in alone.items() if not has_room(c)}, rows)
        return np.ones(len(rows), dtype=np.int64), rows
    _ask("is named as a percentage", shares, rows)
    counts, plain = counted.counts(rows, where), rows & ~_marked(totals)
    recognised, doubtful = {}, {}
    for column, labels in totals.items():
        filled = _marked({column: labels}) & rows & ~counted.absent
        is_level = has_room(column) and counts[filled].sum() < counts[rows & ~filled].sum()
        if _summands(filled, columns, plain, counts) > has_room(column):
            recognised[column] = labels
        elif not is_level:
            doubtful[column] = labels
    rows &= ~_marked(recognised)
    _ask("is named as a total, but does not add up the others", doubtful, rows)
    sums = {c: _sums(c, columns, rows, counts) for c in unlisted if not has_room(c)}
    _ask("adds up the others", sums, rows)
    return counts, rows


def _marked(found: Found) -> Any:
    """Return a mask of the rows that have any of these labels."""
    return np.any([c.holds([x in labels for x in c.texts]) for c, labels in found.items()], axis=0)


def _ask(problem: str, found: Found, rows: np.ndarray) -> None:
    labels = list(dict.fromkeys(label for own in found.values() for label in own))
    if labels:
        used = {c: np.unique(c.codes[rows & ~c.absent]).tolist() for c in found if found[c]}
        levels = {c.name: [c.labels[code] for code in codes] for c, codes in used.items()}
        raise InputError(
            f"the line {' and '.join(map(brief, labels))} {problem}. To leave that out, pass "
            f"{option('omit', labels, *labels)}; for a true level, pass {levels_option(levels)}"
        )


def _summands(
    totals: np.ndarray, columns: list[Column], others: np.ndarray, counts: np.ndarray
) -> int:
    """If each row in a mask is a sum of `others`, return the most that one adds up; else 0.

    A row adds up those that share each of its labels that any of them has. Another label, such as
    Total or a blank, stands for all the levels.
    """
    most = 0
    for row in np.flatnonzero(totals)[:_CHECKED].tolist():
        group = others.copy()
        for column in columns:
            label = column.labels[column.codes[row]]
            if is_total(label):  # Excel calls a subtotal "Male Total".
                label = re.sub(r"(?i)\W*(sub)?totals?\W*", "", label)
            if label is not None and label in column.labels:
                same = others & (column.codes == column.labels.index(label))
                group &= same if same.any() else others
        if sum(counts[group].tolist()) != counts[row]:
            return 0
        most = max(most, int(group.sum()))
    return most


def _sums(column: Column, columns: list[Column], rows: np.ndarray, counts: np.ndarray) -> list[Any]:
    """Return the labels of a column whose rows add up the others, whatever they are."""
    weights = np.bincount(column.codes, (counts * rows / max(counts.max(), 1)).astype(float))
    found = []
    for code in np.argsort(-weights)[:_HEAVIEST].tolist():  # Floats only choose what to add up.
        own = (column.codes == code) & rows
        if weights[code] and _summands(own, columns, rows & ~own, counts) > 1:
            found.append(column.texts[code])
    # The heterozygote Aa differs from AA in letter case alone, and is no total.
    return [x for x in found if list(map(folded, column.texts)).count(folded(x)) == 1]
