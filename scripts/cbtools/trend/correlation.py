"""Measures changes of level while allowing for noise that carries over from night to night.

The search in levels.py assumes that nights are independent. Real nights often are not: a busy neighbour may slow a
whole week, which looks like a step. Each step that the search proposes is therefore measured again here, by generalised
least squares.

The noise is modelled as the sum of an independent part and a correlated part, which is a first-order autoregression.
The correlated part's share of the variance is estimated from all sizes together, by restricted maximum likelihood.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Of the correlated part, between consecutive nights. A smaller share of that part stands in for a weaker correlation.
_AUTOCORRELATION = 0.9
# The shares that are tried. They are closest together at the ends, where the share matters most.
_SHARES = (0, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.95, 1)
# The steps were placed where they fit the noise best, so the most likely share is too low. The largest share within
# this much log-likelihood of it, which is one standard error, is used instead.
_LOG_LIKELIHOOD_MARGIN = 0.5
# Results that never vary would otherwise have an infinite likelihood.
_MIN_VARIANCE = 1e-12


class Change(NamedTuple):
    """A change of level at one size."""

    amount: float
    standard_error: float
    degrees_of_freedom: int


class _Fit(NamedTuple):
    log_likelihood: float
    changes: dict[int, Change]  # by night


def measure_changes(results: Mapping[int, Mapping[int, float]], nights: Sequence[int],
                    drift_at: int | None = None) -> tuple[dict[int, dict[int, Change]], bool]:
    """Fits a step on each of `nights`. Returns the changes by size and night, and whether the noise is correlated.

    `results` holds logarithms by size and night. For the night `drift_at`, a straight line between the neighbouring
    steps is fitted in place of a step.
    """
    fits = {size: _fit_each_share(by_night, nights, drift_at) for size, by_night in results.items()}
    likelihoods = np.sum([[fit.log_likelihood for fit in by_share] for by_share in fits.values()], axis=0)
    chosen = np.flatnonzero(likelihoods >= likelihoods.max() - _LOG_LIKELIHOOD_MARGIN)[-1]
    return {size: by_share[chosen].changes for size, by_share in fits.items()}, _SHARES[chosen] > 0


def _fit_each_share(results: Mapping[int, float], nights: Sequence[int], drift_at: int | None) -> list[_Fit]:
    measured, count = list(results), len(results)
    starts = {night: start for night in nights if 0 < (start := bisect_left(measured, night)) < count}
    borders = sorted({0, count, *starts.values()})
    positions, columns = np.arange(count), [np.ones(count)]
    for before, start, after in zip(borders, borders[1:], borders[2:]):
        is_drift = drift_at in starts and start == starts[drift_at]
        columns.append(np.interp(positions, (before, after - 1) if is_drift else (start - 1, start), (0, 1)))

    eigenvalues, basis = _eigensystem(count)
    values, design = basis.T @ list(results.values()), basis.T @ np.transpose(columns)
    degrees = max(1, count - len(columns))
    fits = []
    for share in _SHARES:
        variances = 1 - share + share * eigenvalues
        covariance = np.linalg.inv(design.T / variances @ design)
        amounts = covariance @ (design.T / variances @ values)
        scale = max(np.sum((values - design @ amounts) ** 2 / variances) / degrees, _MIN_VARIANCE)
        log_likelihood = (np.linalg.slogdet(covariance)[1] - np.log(variances).sum() - degrees * np.log(scale)) / 2
        errors = np.sqrt(scale * covariance.diagonal())
        by_start = {start: Change(amount, error, degrees) for start, amount, error in zip(borders, amounts, errors)}
        fits.append(_Fit(log_likelihood, {night: by_start[start] for night, start in starts.items()}))
    return fits


@lru_cache(maxsize=32)
def _eigensystem(nights: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Decomposes the correlated part's covariance matrix. In its basis, both parts of the noise are independent."""
    positions = np.arange(nights)
    eigenvalues, basis = np.linalg.eigh(_AUTOCORRELATION ** abs(positions[:, None] - positions))
    return eigenvalues, basis
