"""What the claims in a file of an earlier format, or of no stated format, mean today.

In format 1, a formula's names are taken as they stand, as `xy` or `t²`. Before format 3, the nodes
of a Gaussian model are numbered from 0. A file that states no format is of format 1, unless a claim
in it could well be meant otherwise.
"""

from algkron.errors import InputError
from algkron.models.base import Model
from algkron.models.syntax import FORMAT, calls, syntax, unparsed
from algkron.models.text import parse_model
from algkron.programs.names import NAME, ambiguities


def former_meaning(model: Model, text: str, equation: str | None, format: int | None) -> str:
    """Say how the format's reading of a claim, `model`, differs from today's reading of `text`.

    Raise InputError if no format is stated, and either reading could be meant.
    """
    remarks = []
    if format in (None, 1) and "parametrization" in text:
        remarks.append(_of_formulas(model, text, format))
    # Only an equation depends on what the coordinates are called.
    if format != FORMAT and equation is not None:
        remarks.append(_of_nodes(model, text, equation, format))
    return "; ".join(filter(None, remarks))


def _of_formulas(model: Model, text: str, format: int | None) -> str:
    remark = f"format 1 reads it as {model.title}; put format = 3 first to read formulas"
    try:
        if parse_model(text, 2) == model:
            return ""
    except InputError:  # Only format 1 reads it, but its names may be meant as products.
        if not _share_letters(text):
            return remark
    if format is None:
        raise InputError(f"the file states no format, and {remark}, or format = 1 for that")
    return remark


def _of_nodes(model: Model, text: str, equation: str, format: int | None) -> str:
    try:
        today = parse_model(text).coordinate_names()
    except InputError:  # Parts with different labels no longer combine.
        today = []
    if today == model.coordinate_names():
        return ""
    remark = "formats 1 and 2 number the nodes from 0; put format = 3 first for their labels"
    if format is None and set(NAME.findall(equation)) <= set(today):
        raise InputError(f"the file states no format, and {remark}, or format = 2 for that")
    return remark


def _share_letters(text: str) -> bool:
    """Tell whether it matters if the names in some formulas are products, as for ac and ad.

    A product of letters that occur nowhere else is as free as one parameter.
    """
    for call in calls(syntax(text), "parametrization"):
        if len(call.args) > 1 or any(keyword.arg == "parameters" for keyword in call.keywords):
            continue
        names = set(parse_model(unparsed(call), 1).parameter_names())
        if "I" in names:  # Read as a paper's formula, that would be no map over ℚ.
            continue
        for name in names:
            others = names - {name}
            shared = any(letter.isalpha() and letter in "".join(others) for letter in name)
            if shared and any(ambiguities(names, certain=others)):
                return True
    return False
