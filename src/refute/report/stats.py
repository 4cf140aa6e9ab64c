"""Estimates, their 95% intervals, and the paired test.

Tasks are the unit that is sampled, and tasks of one problem are sampled together. A bootstrap's
own percentiles cover far too little at this benchmark's low rates, and shrink to a point at 0%.
So the bootstrap gives only the variance, and the interval is Wilson's for as many independent
trials as would have that variance.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

SEED = 0
# A standard error is then within about 1.6% of its limit.
RESAMPLES = 2000
# A p-value of 0.05 is then within about 0.002 of the exact one.
SIGN_FLIPS = 9999
# A small set often lacks the few easy tasks that make most of the variance. So the variance is
# averaged with that of this many all-or-nothing problems, which barely moves a large set's.
PRIOR_PROBLEMS = 3

_Z = NormalDist().inv_cdf(0.975)
_DIGITS = 12  # Sums that differ only by rounding must count as equal.

# A histogram of problems: ((sum of task values, number of tasks), number of such problems).
_Histogram = tuple[tuple[tuple[float, int], int], ...]


class Observation(NamedTuple):
    """One task's score, and the attempts that it rests on."""

    problem: str
    value: float
    attempts: int


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def pass_at_k(attempts: int, successes: int, k: int) -> float:
    """The chance that k of the attempts, drawn without replacement, hold a success."""
    if not successes:
        return 0.0
    ways = math.comb(attempts, k)
    return (ways - math.comb(attempts - successes, k)) / ways


def wilson(share: float, trials: float) -> Estimate:
    pull = _Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, centre - half if share > 0 else 0.0, centre + half if share < 1 else 1.0)


def are_independent_trials(observations: Sequence[Observation]) -> bool:
    problems = {each.problem for each in observations}
    return len(problems) == len(observations) and all(o.attempts <= 1 for o in observations)


def rate(observations: Sequence[Observation]) -> Estimate | None:
    """The mean of scores between 0 and 1. None if there are none."""
    if not observations:
        return None
    mean = _mean(observations)
    if are_independent_trials(observations):
        return wilson(mean, len(observations))
    histogram = _histogram(observations)
    problems = sum(number for _, number in histogram)
    variance = _bootstrap_variance(histogram)
    if not variance:  # Nothing shows how the problems vary, so each counts as a single trial.
        return wilson(mean, problems)
    widest = mean * (1 - mean) / problems
    variance = (problems * variance + PRIOR_PROBLEMS * widest) / (problems + PRIOR_PROBLEMS)
    trials = mean * (1 - mean) / variance * (_Z / student_t(problems - 1)) ** 2
    return wilson(mean, min(trials, sum(max(each.attempts, 1) for each in observations)))


def difference(gaps: Sequence[Observation]) -> Estimate:
    """The mean of each task's score in one run minus its score in another."""
    mean, histogram = _mean(gaps), _histogram(gaps)
    problems = sum(number for _, number in histogram)
    if problems < 2:
        return Estimate(mean, -1.0, 1.0)
    # Runs that happen never to differ are not known to be equal: allow for one more attempt that
    # goes either way.
    extra_variance = (1 / (len(gaps) * max(1, min(gap.attempts for gap in gaps)))) ** 2
    half = student_t(problems - 1) * math.sqrt(_bootstrap_variance(histogram) + extra_variance)
    return Estimate(mean, max(-1.0, mean - half), min(1.0, mean + half))


def sign_flip_test(gaps: Sequence[Observation]) -> float:
    """The two-sided p-value. With one attempt a task, this is McNemar's exact test."""
    sizes: Counter[float] = Counter()
    ahead, observed = 0, 0.0
    for (total, _), number in _histogram(gaps):
        if total:
            sizes[abs(total)] += number
            ahead += number * (total > 0)
            observed += total * number
    if len(sizes) <= 1:
        flips = sizes.total()
        tail = sum(math.comb(flips, i) for i in range(min(ahead, flips - ahead) + 1))
        return min(1.0, 2 * tail / (1 << flips))
    counts = np.array(list(sizes.values()))
    heads = np.random.default_rng(SEED).binomial(counts, 0.5, (SIGN_FLIPS, len(counts)))
    sums = ((2 * heads - counts) * np.array(list(sizes))).sum(axis=1)
    return (int((np.abs(sums) >= abs(observed) - 1e-8).sum()) + 1) / (SIGN_FLIPS + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for multiple comparisons, in the order given."""
    adjusted, highest = list(p_values), 0.0
    for rank, i in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[i] = highest = max(highest, min(1.0, p_values[i] * (len(p_values) - rank)))
    return adjusted


def student_t(degrees: int) -> float:
    """Student's 97.5% quantile, within 0.1%. Fisher's series needs 4 degrees of freedom."""
    if degrees < 4:
        return (12.7062, 4.3027, 3.1824)[degrees - 1]
    z = _Z
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return math.fsum(term / degrees**power for power, term in enumerate(terms))


def _mean(observations: Sequence[Observation]) -> float:
    return math.fsum(each.value for each in observations) / len(observations)


def _histogram(observations: Iterable[Observation]) -> _Histogram:
    """Sorted, so that no figure depends on the order of a file."""
    values = defaultdict(list)
    for problem, value, _ in observations:
        values[problem].append(value)
    histogram: Counter[tuple[float, int]] = Counter()
    for (total, size), number in Counter((math.fsum(v), len(v)) for v in values.values()).items():
        histogram[round(total, _DIGITS), size] += number
    return tuple(sorted(histogram.items()))


@lru_cache(maxsize=1024)
def _bootstrap_variance(histogram: _Histogram) -> float:
    """A multinomial draw over the histogram is the same as resampling the problems."""
    if len({round(total / size, _DIGITS - 2) for (total, size), _ in histogram}) == 1:
        return 0.0
    totals, sizes = np.array([kind for kind, _ in histogram]).T
    counts = np.array([number for _, number in histogram])
    problems = int(counts.sum())
    if sizes.min() == sizes.max():  # The limit of endless resampling is then known.
        spread = (totals - np.average(totals, weights=counts)) / sizes
        return float(np.average(spread**2, weights=counts)) / (problems - 1)
    drawn = np.random.default_rng(SEED).multinomial(problems, counts / problems, RESAMPLES)
    means = (drawn * totals).sum(axis=1) / (drawn * sizes).sum(axis=1)
    return float(means.var()) * problems / (problems - 1)
