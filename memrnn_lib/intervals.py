"""A number with its 95% interval, and intervals over training seeds (book/analysis.md)."""

import math
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy import stats

from .errors import joined

LEVEL = 0.95
HALF_A_TOKEN = 0.5  # no length is known more finely
RELATIONS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}


class Outcome(StrEnum):
    """Where an interval lies: on the wanted side of a threshold, on the other, or across it."""

    PASSES = "passes"
    FAILS = "fails"
    OPEN = "open"


def seeds_in_words(count: int) -> str:
    """How the book says what a result rests on.

    >>> seeds_in_words(1), seeds_in_words(8)
    ('one seed', '8 seeds')
    """
    return "one seed" if count == 1 else f"{count} seeds"


def which_seeds(seeds: Iterable[int]) -> str:
    """The seeds by name, for a caption.

    >>> which_seeds([0, 0]), which_seeds([1, 4, 5]), which_seeds([8, 2, 0, 1])
    ('seed 0', 'seeds 1, 4 and 5', 'seeds 0 to 2 and 8')
    """
    if len(numbers := sorted(set(seeds))) < 2:
        return f"seed {numbers[0]}" if numbers else "no seed"
    parts = []
    for run in np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1):
        parts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else [*map(str, run)]
    return f"seeds {joined(parts)}"


@dataclass(frozen=True)
class Interval:
    """An estimate, and the ends of its 95% interval. A format applies to each number.

    Attributes
    ----------
    mean, low, high
        With one seed the ends are NaN. More than was tried is infinite.
    values
        Of an interval over seeds: the value for each.
    references
        Of a difference: how many seeds the setting has that is taken away.
    longest
        Of a length: the most that was tried.

    Examples
    --------
    >>> f"{over_seeds([1, 2, 3]):.1f}"
    '2.0 (95% interval −0.5 to 4.5, 3 seeds)'
    >>> f"{over_seeds([0.04]):+.0%}"
    '+4% (one seed, so no interval)'
    >>> print(Interval(20, 15, math.inf, longest=100))
    20 (15 to over 100)
    """

    mean: float
    low: float
    high: float
    values: tuple[float, ...] = ()
    references: int | None = None
    longest: int | None = None

    @property
    def estimates(self) -> tuple[float, float, float]:
        return self.mean, self.low, self.high

    @property
    def seeds(self) -> int:
        """How many it rests on; for a difference, those of the side that has fewer."""
        count = len(self.values)
        return count if self.references is None else min(count, self.references)

    @property
    def seeds_in_words(self) -> str:
        if self.references is None:
            return seeds_in_words(self.seeds)
        ours, theirs = len(self.values), self.references
        if ours == theirs:
            return f"{seeds_in_words(ours)} each"
        return f"{ours} and {theirs} seeds"

    def widened(
        self, ours: pd.DataFrame, theirs: pd.DataFrame | None = None, least: float = 0
    ) -> "Interval":
        """No narrower than the measure's resolution, which the spread of the seeds leaves out.

        `ours` has a row for each network: its ``value``, and its own ``low`` and ``high``. Each
        end comes to lie at least as far from the mean as those do on average, and at least
        `least`. In a difference, `theirs` are the networks that are taken away.

        >>> alike = pd.DataFrame({"value": [4, 4, 4], "low": 3, "high": 4})
        >>> f"{over_seeds(alike.value).widened(alike, least=0.5):g}"
        '4 (95% interval 3 to 4.5, 3 seeds)'
        """
        if self.seeds < 2:
            return self
        below, above = np.fmax(least, _resolution(ours))
        if theirs is not None:
            below, above = np.fmax((below, above), _resolution(theirs)[::-1])
        low, high = self.mean - float(below), self.mean + float(above)
        return replace(self, low=min(self.low, low), high=max(self.high, high))

    def against(self, relation: str, threshold: float) -> Outcome:
        """Whether ``quantity relation threshold`` is true of the whole interval, or false of it.

        One seed is judged by its value, and whoever reports that must say it is one seed.

        >>> [str(over_seeds([1, 2, 3]).against("≤", limit)) for limit in (5, 3, -1)]
        ['passes', 'open', 'fails']
        """
        if not self.seeds:
            return Outcome.OPEN
        ends = (self.low, self.high) if self.seeds > 1 else (self.mean,)
        true = [RELATIONS[relation](end, threshold) for end in ends]
        return Outcome.PASSES if all(true) else Outcome.OPEN if any(true) else Outcome.FAILS

    def numbers(self, spec: str = ".3g") -> tuple[str, ...]:
        """The mean and the two ends as text, with a proper minus sign."""
        return tuple(
            f"over {self.longest}"
            if self.longest is not None and number == math.inf
            else format(number, spec).replace("-", "−")
            for number in self.estimates
        )

    def brief(self, spec: str = "g") -> str:
        """As in a table: the mean, and the ends in brackets if they read differently."""
        mean, low, high = self.numbers(spec)
        return f"{mean} ({low} to {high})" if self.low < self.high and low != high else mean

    def __str__(self) -> str:
        return format(self)

    def __format__(self, spec: str) -> str:
        mean, low, high = self.numbers(spec or ".3g")
        if not self.seeds:
            return "not recorded" if math.isnan(self.mean) else self.brief(spec or "g")
        if self.seeds == 1:
            return f"{mean} (one seed, so no interval)"
        return f"{mean} ({LEVEL:.0%} interval {low} to {high}, {self.seeds_in_words})"


def _resolution(networks: pd.DataFrame) -> tuple[float, float]:
    return (networks.value - networks.low).mean(), (networks.high - networks.value).mean()


def _made(values: Iterable[float]) -> tuple[float, ...]:
    return tuple(float(value) for value in values if not math.isnan(value))


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else math.nan


def _ends(mean: float, *samples: Sequence[float]) -> tuple[float, float]:
    """The t interval of a sum of the samples' means, with Satterthwaite's degrees of freedom.

    For one sample and for two, it is that of SciPy's t-tests, which take no third.
    """
    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() < 2:
        return math.nan, math.nan
    if not math.isfinite(mean):
        return -math.inf, math.inf
    variances = np.array([np.var(sample, ddof=1) for sample in samples]) / sizes
    if not variances.any():
        return mean, mean
    freedom = variances.sum() ** 2 / np.sum(variances**2 / (sizes - 1))
    low, high = stats.t.interval(LEVEL, freedom, mean, math.sqrt(variances.sum()))
    return float(low), float(high)


def over_seeds(values: Iterable[float]) -> Interval:
    """Student's interval, mean ± t s / √n, from one value for each of n seeds.

    s is the values' standard deviation, and t the 97.5% point of Student's distribution with
    n − 1 degrees of freedom. NaN is a run that was not made, and is left out. An infinite value,
    such as a diverged run's perplexity, stays in and leaves the interval unbounded.

    >>> round(over_seeds([1, 2, 3]).high, 2)
    4.48
    """
    made = _made(values)
    return Interval(_mean(made), *_ends(_mean(made), made), made)


def difference(values: Iterable[float], *references: Iterable[float]) -> Interval:
    """Welch's interval for the mean of one setting's seeds, less that of another's.

    It is the difference ± t √(a + b), where a and b are each side's s² / n, and t has
    (a + b)² / (a² / (n_a − 1) + b² / (n_b − 1)) degrees of freedom. Of several other settings, the
    mean of their means is taken away. NaN and infinity count as in `over_seeds`. The interval's
    ``values`` are the first setting's, less what is taken away.

    >>> f"{difference([5, 6, 7], [1, 2, 3]):+.1f}"
    '+4.0 (95% interval +1.7 to +6.3, 3 seeds each)'
    """
    ours = _made(values)
    others = [[value / len(references) for value in _made(side)] for side in references]
    base = sum(map(_mean, others))
    mean, gaps = _mean(ours) - base, tuple(value - base for value in ours)
    return Interval(mean, *_ends(mean, ours, *others), gaps, min(map(len, others)))


def _as_rises(logs: Interval) -> Interval:
    with np.errstate(over="ignore"):
        mean, low, high, *values = np.expm1([*logs.estimates, *logs.values]).tolist()
    return Interval(mean, low, high, tuple(values), logs.references)


def cost(perplexities: Iterable[float], references: Iterable[float]) -> Interval:
    """The rise in perplexity over another setting: `difference` of the logarithms, turned back.

    >>> f"{cost([109, 110, 111], [99, 101]):+.1%}"
    '+10.0% (95% interval +3.2% to +17.3%, 3 and 2 seeds)'
    """
    return _as_rises(difference(np.log(list(perplexities)), np.log(list(references))))


def over_rises(rises: Iterable[float]) -> Interval:
    """`over_seeds` for relative changes, where 0.05 is 5%: taken on log(1 + rise), and turned back.

    A doubling and a halving then cancel:

    >>> over_rises([1.0, -0.5]).mean
    0.0
    """
    with np.errstate(divide="ignore"):
        return _as_rises(over_seeds(np.log1p(list(rises))))
