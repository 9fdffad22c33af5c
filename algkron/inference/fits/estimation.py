"""`mle`, which hands each kind of model to its method."""

from algkron import limits
from algkron.base.aliases import Integer, Matrix
from algkron.errors import InputError
from algkron.exact import inputs
from algkron.inference.fits.forms import form_of
from algkron.inference.fits.gaussian import GaussianFit, fit_gaussian
from algkron.inference.fits.hidden import LocalFit, fit_hidden
from algkron.inference.fits.loglinear import Estimate, fit_toric
from algkron.inference.fits.networks import NetworkFit, fit_network
from algkron.marginal import data
from algkron.models.concentration import CONCENTRATIONS
from algkron.models.directed import CONDITIONALS
from algkron.models.monomials import as_toric
from algkron.models.text import ModelLike, as_model
from algkron.observations import gaussian
from algkron.observations.discrete import observe
from algkron.tables.aliases import Frame, TableLike


def mle(
    model: ModelLike,
    table: TableLike | None = None,
    *,
    covariance: Matrix | Frame | None = None,
    cases: Integer | None = None,
    starts: Integer = 20,
    seed: Integer | None = None,
) -> Estimate | NetworkFit | LocalFit | GaussianFit:
    """Return the maximum likelihood estimate; with hidden variables, the best local maximum found.

    It is exact for a decomposable model and for a Bayesian network with nothing hidden. For a
    toric model it is extended to the face if it does not exist.

    Parameters
    ----------
    model : Model or str
        A toric model, a Bayesian network, a Markov tree, an HMM, a Kronecker model, a factor
        graph or a DBN; a mixture, join or Hadamard product of these; or a Gaussian model with
        linear concentrations. Or its text.
    table : Table, path, DataFrame, array or dict, optional
        The data, as `table` or `read_table` takes them, or a count for each state. Variables
        are matched by name where both sides have names, and the table is summed over the rest.
        Otherwise it must have the model's shape. For a Gaussian model, an array or DataFrame with
        a row for each case.
    covariance : matrix or DataFrame, optional
        For a Gaussian model, instead of `table`: the covariance matrix, with the number of cases
        as its divisor. A DataFrame is matched by name.
    cases : int, optional
        The number of cases behind `covariance`. The likelihood and the tests need it.
    starts : int
        For a model with hidden variables, the number of random starting points.
    seed : int, optional
        Chooses those points. By default it derives from the model and the data.

    Returns
    -------
    Estimate, NetworkFit, LocalFit or GaussianFit
        For a table, the `probabilities` and the `fitted` counts, in the order of the states. For
        a Gaussian model, the `covariance` and `concentration` matrices.

    Raises
    ------
    ConvergenceError
        If the iteration does not converge.
    InputError
        If the model is of another kind, or a Gaussian model's estimate does not exist.

    Examples
    --------
    >>> mle("independence([2, 2])", [3, 0, 0, 1]).fitted
    (Fraction(9, 4), Fraction(3, 4), Fraction(3, 4), Fraction(1, 4))
    >>> path = "gaussian_graphical([(0, 1), (1, 2)])"
    >>> mle(path, covariance=[[4, 1, 1], [1, 2, 1], [1, 1, 3]]).covariance[0].round(6).tolist()
    [4.0, 1.0, 0.5]
    """
    model, starts = as_model(model), inputs.integer(starts, "starts", 1)
    seed = None if seed is None else inputs.read_seed(seed)
    cases = None if cases is None else inputs.integer(cases, "cases", 1)
    if space := model.fact(CONCENTRATIONS):
        if (table is None) == (covariance is None):
            raise InputError("give rows of observations, or else covariance=, but not both")
        limits.require("entries", 4 * space.order**2, "the entries of four covariance matrices")
        if table is None:
            sample = gaussian.from_covariance(covariance, space.order, model.variable_labels, cases)
        else:
            sample = gaussian.from_rows(table, space.order, model.variable_labels)
        if cases not in (None, sample.cases):
            raise InputError(f"cases= is {cases}, and the data have {sample.cases} rows")
        return fit_gaussian(model, space, sample)
    if table is None or covariance is not None or cases is not None:
        raise InputError(
            "covariance= and cases= are for gaussian_graphical and linear_concentration; any "
            "other model is fitted to a table, by mle(model, table)"
        )
    if as_toric(model):
        return fit_toric(*data.read(model, table))
    stated = model.fact(CONDITIONALS)
    if stated and stated.network.observed == len(stated.network.sizes):
        return fit_network(model, stated, observe(model, table))
    limits.require("work", model.parameter_count**3, "the operations for one Newton step")
    return fit_hidden(form_of(model), observe(model, table), starts, seed)
