"""Linear and logistic mixed models with crossed subjects and items, by maximum likelihood."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

# Of the likelihood's relative change. A step takes seconds in a large study, so it stops sooner.
TOLERANCE, LARGE_TOLERANCE, LARGE = 1e-9, 1e-7, 50_000
MOST_STEPS = 300


@dataclass(frozen=True, eq=False)
class Design:
    """A row for each observation. `slopes` has the columns whose effect varies by subject."""

    outcome: np.ndarray
    fixed: np.ndarray
    subjects: np.ndarray
    items: np.ndarray | None
    slopes: np.ndarray
    binary: bool


@dataclass(frozen=True, eq=False)
class Fit:
    """`variances` are of subjects, of items if there are any, and of each slope."""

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
    # Slopes vary far less than intercepts do, and starting there saves steps.
    start = np.r_[[0.15] * len(groups), [0.01] * count]
    options = {
        "init_cov_pars": 2 * start if design.binary else np.r_[0.7, start] * design.outcome.var(),
        "delta_rel_conv": LARGE_TOLERANCE if len(design.fixed) > LARGE else TOLERANCE,
        "maxit": MOST_STEPS,
    }
    model.fit(design.outcome, design.fixed, options)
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
    return Fit(coefficients, covariance, variances, model._get_num_optim_iter() < MOST_STEPS)


def _covariance(design: Design, weights: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Of the coefficients, from Henderson's equations. gpboost gives only its diagonal."""
    precisions = list(1 / variances.clip(min=1e-12))
    of_items = None if design.items is None else precisions.pop(1)
    by_subject = [
        _indicators(design.subjects, values) for values in (np.ones(len(weights)), *design.slopes.T)
    ]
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


def _indicators(codes: np.ndarray, values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((values, (np.arange(len(codes)), codes)))
