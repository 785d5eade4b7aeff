"""Logistic regression, for the scripts that fit the trackers' models of confidence."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

# The weight of the squared coefficients against the mean loss. It keeps them finite when the outcomes can be told
# apart perfectly, and is too slight to matter otherwise. The bias is not penalised.
RIDGE = 1e-4


def fit(features, outcomes, weights=None, signs=None) -> np.ndarray:
    """Find the logistic model with the least log loss.

    Parameters
    ----------
    features : (n, k) array_like
        A row for each example, without a column for the bias.
    outcomes : (n,) array_like
        True or 1 where the event happened, and False or 0 where it did not.
    weights : (n,) array_like, optional
        How much each example counts. Only their ratios matter. By default all count alike.
    signs : (k,) array_like, optional
        1 or -1 for each feature, whose weight may then not have the other sign.

    Returns
    -------
    (k + 1,) ndarray
        The bias, and then the weight of each feature.

    Raises
    ------
    RuntimeError
        If the search does not converge, as when a feature is not finite.
    """
    features = np.asarray(features, float)
    outcomes = np.asarray(outcomes, float)
    with_bias = np.column_stack([np.ones(len(features)), features])

    def loss_and_gradient(coefficients):
        penalised = np.r_[0, coefficients[1:]]
        loss = log_loss(coefficients, features, outcomes, weights) + RIDGE * (penalised @ penalised) / 2
        errors = expit(with_bias @ coefficients) - outcomes
        gradient = np.average(errors[:, None] * with_bias, axis=0, weights=weights) + RIDGE * penalised
        return loss, gradient

    bounds = None if signs is None else [(None, None), *((0, None) if sign > 0 else (None, 0) for sign in signs)]
    start = np.zeros(with_bias.shape[1])
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-10)
    if not found.success:
        raise RuntimeError(f"The logistic fit did not converge: {found.message}")
    return found.x


def log_loss(coefficients, features, outcomes, weights=None) -> float:
    """Return the weighted mean of −ln(the chance that the model gives to each outcome). A coin scores 0.693.

    The coefficients are as `fit` returns them, and the other arguments are as it takes them.
    """
    coefficients = np.asarray(coefficients, float)
    log_odds = coefficients[0] + np.asarray(features, float) @ coefficients[1:]
    losses = np.logaddexp(0, log_odds) - np.asarray(outcomes, float) * log_odds
    return float(np.average(losses, weights=weights))
