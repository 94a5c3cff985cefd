"""Linear and logistic mixed models with crossed subjects and items, by maximum likelihood."""

from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import lru_cache
from io import StringIO

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

# Of the likelihood's relative change. A step takes seconds in a large study, so it stops sooner.
TOLERANCE, LARGE_TOLERANCE, LARGE = 1e-9, 1e-7, 50_000
MOST_STEPS = 300
OUT_OF_STEPS = "no convergence after the maximal number of iterations"
ITEMS_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class Design:
    """A model's data, a row an observation. The effects of `slopes` vary by subject."""

    outcome: np.ndarray
    fixed: np.ndarray
    subjects: np.ndarray
    items: np.ndarray | None
    slopes: np.ndarray
    binary: bool


@dataclass(frozen=True, eq=False)
class Fit:
    """A model's estimates. `variances` are of subjects, of any items, and of each slope."""

    coefficients: np.ndarray
    covariance: np.ndarray
    variances: np.ndarray
    converged: bool


def fit_mixed(design: Design) -> Fit:
    import gpboost

    groups = [codes for codes in (design.subjects, design.items) if codes is not None]
    count = design.slopes.shape[1]
    model = gpboost.GPModel(
        likelihood="bernoulli_logit" if design.binary else "gaussian",
        group_data=np.column_stack(groups),
        group_rand_coef_data=design.slopes if count else None,
        ind_effect_group_rand_coef=[1] * count if count else None,
        matrix_inversion_method="cholesky",
        num_parallel_threads=1,
    )
    options = {
        "init_cov_pars": _start(design),
        "delta_rel_conv": LARGE_TOLERANCE if len(design.fixed) > LARGE else TOLERANCE,
        "maxit": MOST_STEPS,
    }
    # Only its printed summary says whether it converged.
    with redirect_stdout(StringIO()) as printed:
        model.fit(design.outcome, design.fixed, options)
        model.summary(std_err=False)
    coefficients = np.ravel(model.get_coef(format_pandas=False))
    variances = np.ravel(model.get_cov_pars(format_pandas=False))
    if design.binary:
        modes = np.reshape(model.predict_training_data_random_effects(), (len(design.fixed), -1))
        loadings = np.column_stack([np.ones((len(modes), len(groups))), design.slopes])
        chances = expit(design.fixed @ coefficients + (modes * loadings).sum(axis=1))
        weights = chances * (1 - chances)
    else:
        weights, variances = np.full(len(design.fixed), 1 / variances[0]), variances[1:]
    covariance = _covariance(design, weights, variances)
    return Fit(coefficients, covariance, variances, OUT_OF_STEPS not in printed.getvalue())


def _covariance(design: Design, weights: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Return the coefficients' covariance by Henderson's equations; gpboost gives its diagonal."""
    precisions = list(1 / variances.clip(min=1e-12))
    of_items = 0.0 if design.items is None else precisions.pop(1)
    by_subject = _by_subject(design)
    columns = sparse.hstack([sparse.csr_array(design.fixed), *by_subject], format="csr")
    count = design.fixed.shape[1]
    penalty = np.r_[np.zeros(count), np.repeat(precisions, by_subject[0].shape[1])]
    information = (columns.T @ (columns * weights[:, None])).toarray() + np.diag(penalty)
    if design.items is not None:
        # No observation has two items, so their block is diagonal and is divided out.
        cross = _indicators(design.items, weights).T @ columns
        diagonal = np.bincount(design.items, weights) + of_items
        information -= (cross.T @ (cross / diagonal[:, None])).toarray()
    return np.linalg.solve(information, np.eye(len(information), count))[:count]


def _start(design: Design) -> np.ndarray:
    """Return variances for gpboost to start from, the residual's first in a linear model."""
    ratios = np.r_[[0.2] * (1 if design.items is None else 2), [0.015] * design.slopes.shape[1]]
    if design.binary:
        return ratios
    if design.items is None or len(design.items) <= LARGE:
        return np.r_[1, ratios] * 0.7 * design.outcome.var()
    return _near_optimum(design, design.items, ratios)


def _near_optimum(design: Design, items: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    """Search the variances directly: with many items, that costs as much as one gpboost step."""
    by_subject, count = _by_subject(design), len(items)
    subjects = by_subject[0].shape[1]
    random = np.arange(subjects * len(by_subject))
    rest = sparse.csr_array(np.c_[design.fixed, design.outcome - design.outcome.mean()])
    columns = sparse.hstack([*by_subject, rest], format="csr")
    whole, sizes = (columns.T @ columns).toarray(), np.bincount(items)
    cross = _indicators(items, np.ones(count)).T @ columns

    @lru_cache(2)
    def without_items(ratio: float) -> np.ndarray:
        scaled, left = sparse.csr_array(cross / np.sqrt(sizes + 1 / ratio)[:, None]), whole.copy()
        for at in range(0, len(sizes), ITEMS_AT_ONCE):
            block = scaled[at : at + ITEMS_AT_ONCE].toarray()
            left -= block.T @ block
        return left

    def profile(logs: np.ndarray) -> tuple[float, float]:
        """Return the deviance but for a constant, and the residual variance."""
        of_subjects, of_items = np.delete(logs, 1).repeat(subjects), np.exp(logs[1])
        system = without_items(of_items).copy()
        system[random, random] += np.exp(-of_subjects)
        pivots = np.diag(np.linalg.cholesky(system)) ** 2
        volume = (np.log(pivots[random]) + of_subjects).sum() + np.log1p(sizes * of_items).sum()
        return volume + count * np.log(pivots[-1] / count), pivots[-1] / count

    logs = optimize.minimize(
        lambda logs: profile(logs)[0],
        np.log(ratios),
        bounds=[(-14, 7)] * len(ratios),
        options={"eps": 1e-5},
    ).x
    return np.r_[1, np.exp(logs)] * profile(logs)[1]


def _by_subject(design: Design) -> list[sparse.csr_array]:
    loadings = (np.ones(len(design.subjects)), *design.slopes.T)
    return [_indicators(design.subjects, values) for values in loadings]


def _indicators(codes: np.ndarray, values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((values, (np.arange(len(codes)), codes)))
