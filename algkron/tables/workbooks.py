"""The rows of a sheet in an Excel or OpenDocument workbook."""

from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from algkron.base import extras, files
from algkron.errors import InputError, brief
from algkron.tables.delimited import Row
from algkron.tables.questions import DROP_MISSING

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def _text(value: Any) -> str:
    """Spell a cell as a CSV file would. A workbook stores whole numbers as floats."""
    if isinstance(value, bool):
        return str(value).upper()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def read_sheet(path: files.PathLike, sheet: str | None, drop_missing: bool) -> list[Row]:
    """Return the rows that are not empty, of the named sheet or of the only one with data.

    A cell with an error is refused, or else missing.
    """
    files.note_input(path)
    calamine = extras.load("python_calamine", "excel")
    try:
        with calamine.load_workbook(path) as book:
            names = book.sheet_names
            if sheet is not None and sheet not in names:
                raise InputError(f"there is no sheet {brief(sheet)}; they are {brief(names)}")
            names = names if sheet is None else [sheet]
            merges = not str(path).lower().endswith(".ods")  # calamine reads none there
            sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    except (OSError, calamine.CalamineError) as error:
        raise InputError(f"cannot read the workbook: {error}") from None
    sheets = [found for found in sheets if found.height]
    if len(sheets) > 1:
        raise InputError(
            f"the workbook has the sheets {brief([found.name for found in sheets])}; choose one "
            "with sheet= or --sheet"
        )
    if not sheets:
        return []
    if cell := _formula_without_value(path, sheets[0].name):
        raise InputError(
            f"the cell {cell} holds a formula with no stored value. Open the workbook in a "
            "spreadsheet program, and save it again"
        )
    rows, grid = [], sheets[0].to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in (merges and sheets[0].merged_cell_ranges) or ():
        for row in grid[top + 1 : bottom + 1]:  # A label merged down stands for each row.
            row[left : left + 1] = grid[top][left : left + 1]
    for number, row in enumerate(grid, 1):
        row = row[sheets[0].start[1] :]
        errors = [cell for cell in row if isinstance(cell, calamine.CellError)]
        if errors and not drop_missing:
            raise InputError(
                f"row {number} holds the error {errors[0].value}. Correct it, or pass "
                f"{DROP_MISSING} to read it as missing"
            )
        fields = ["#N/A" if cell in errors else _text(cell) for cell in row]
        if "".join(fields).strip():
            rows.append((number, fields))
    return rows


def _formula_without_value(path: files.PathLike, sheet: str) -> str | None:
    """Find a cell of an .xlsx sheet that was never calculated, which calamine reads as empty."""
    if not str(path).lower().endswith((".xlsx", ".xlsm")) or not is_zipfile(path):
        return None
    with ZipFile(path) as book:
        listed = ElementTree.parse(book.open("xl/workbook.xml")).iterfind(".//{*}sheet")
        attributes = next(entry.attrib for entry in listed if entry.get("name") == sheet)
        link = next(value for key, value in attributes.items() if key.endswith("}id"))
        links = ElementTree.parse(book.open("xl/_rels/workbook.xml.rels")).getroot()
        target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
        part = target[1:] if target.startswith("/") else f"xl/{target}"
        for _, cell in ElementTree.iterparse(book.open(part)):
            if not cell.tag.endswith("}c"):
                continue
            is_text = cell.get("t") == "str"  # Its value may be the empty text.
            if cell.find("{*}f") is not None and not (cell.findtext("{*}v") or is_text):
                return cell.get("r", "of a row")
            cell.clear()
    return None
