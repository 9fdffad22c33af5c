"""Flat tables as R's ftable prints and writes them, aligned with spaces."""

import re

from algkron.errors import InputError
from algkron.tables.crosstabs import Crosstab, Heading
from algkron.tables.delimited import SAMPLE
from algkron.tables.labels import Column, number

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_DEPTH = 12  # lines in which the header must end
ADVICE = "If this is R's ftable or a printed table, save it with write.csv(as.data.frame(x))"


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(line)]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _ends_in_numbers(words: list[str], count: int) -> bool:
    return len(words) > count and all(number(word) is not None for word in words[-count:])


def read_ftable(lines: list[str]) -> tuple[Crosstab, list[int]] | None:
    """Return a flat table and the line of each of its rows, or None if the text is not one.

    It has a line for each column variable, with its name and its labels; a line with the names
    of the row variables; and the rows, each without the labels that it shares with the last.
    """
    if any("\t" in line for line in lines[:_DEPTH]):
        return None
    head = [words for line in lines[:SAMPLE] if (words := _words(line))]
    for place in range(1, min(len(head) - 1, _DEPTH)):
        names, width = head[place], len(head[place - 1]) - 1
        first = head[place + 1]
        fits = width > 1 and len(first) == len(names) + width and _ends_in_numbers(first, width)
        if fits and not _ends_in_numbers(names, 1):
            break
    else:
        return None
    numbered = [(n, words) for n, line in enumerate(lines, 1) if (words := _words(line))]
    rows = [words for _, words in numbered[place + 1 :]]
    if not all(_ends_in_numbers(row, width) and len(row) <= len(first) for row in rows):
        return None
    # A title starts further left than the names of the column variables, which are aligned.
    indents = [_indent(lines[n - 1]) for n, _ in numbered[:place]]
    top: list[Heading] = []
    for indent, (name, *labels) in zip(indents, head):
        if indent < indents[-1]:
            continue
        if not labels or width % len(labels):
            return None
        gap = [""] * (width // len(labels) - 1)
        top.append((name, [x for label in labels for x in (label, *gap)]))
    # Labels with spaces and no quotes make rows of one indent differ in their number of words.
    shapes = {(_indent(lines[n - 1]), len(words)) for n, words in numbered[place + 1 :]}
    if len(shapes) > len(dict(shapes)) or len(shapes) > len(names):
        return None
    columns = list(zip(*([""] * (len(first) - len(row)) + row for row in rows)))
    side = [(name, list(labels)) for name, labels in zip(names, columns)]
    body = [Column.of(name, counts, ()) for name, counts in zip(top[-1][1], columns[len(names) :])]
    return Crosstab(side, top, body), [n for n, _ in numbered[place + 1 :]]


def refuse_printed(lines: list[str], width: int) -> None:
    """Refuse a table that is aligned for the eye, if its lines split into `width` fields."""
    head = [line for line in lines[:SAMPLE] if line.strip()]
    sliced = any(re.fullmatch(r", , +\S[^\n]*= \S.*\s*", line) for line in head)
    counted = sum(_ends_in_numbers(_words(line), 2) for line in head)
    if sliced or (width == 1 and 2 * counted >= len(head) > 2):
        raise InputError(
            f"the numbers are aligned under labels that cannot be told apart. {ADVICE}"
        )
