"""One model's memory by every direct measure: its curves, and the numbers that sum them up."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from ..errors import MemrnnError, check_positive
from ..intervals import Interval
from ..sequences import Sequences
from .capacity import Capacity, by_layer, last_held, read_sample, without_memory
from .defaults import CONTEXT_TOLERANCE, GRADIENT_TOLERANCE, MEASURES, chosen_measures
from .price_tables import ContextPrice

PREFERENCE_LAGS = 15

# Each quantity's name in code and CSV files, and in reports and chapters.
QUANTITIES = {
    "parameters": "parameters",
    "state_size": "state size",
    "bits": "bits",
    "span": "span",
    "context": "context",
    "context_from_nothing": "context from nothing",
    "context_in_order": "context in order",
    "gradient_reach": "gradient's reach",
    "capacity": "capacity",
    "capacity_shuffled": "capacity, shuffled words",
    "capacity_output": "capacity, output alone",
    "capacity_no_memory": "capacity, no memory",
    "preference": "word preference",
    "preference_shuffled": "word preference, shuffled words",
}
ABLATION_OF = {
    "context": "replaced",
    "context_from_nothing": "truncated",
    "context_in_order": "shuffled",
}
_SIZES = ("parameters", "state_size")
_ABOUT = (*_SIZES, "context_tolerance", "gradient_tolerance", "capacity_directions")


def stays_within(curve: pd.Series, tolerance: float) -> float:
    """The first index from which a curve is at most `tolerance` for good; infinite if never."""
    worst_from_here = curve[::-1].cummax()[::-1]
    within = worst_from_here.index[worst_from_here <= tolerance]
    return int(within[0]) if len(within) else math.inf


def _band(table: pd.DataFrame, column: str) -> list[pd.Series]:
    """A curve and the edges of its band. A table of an earlier release may have no band."""
    return [table.get(column + edge, table[column]) for edge in ("", "_low", "_high")]


def _falling(rises: pd.Series) -> pd.Series:
    """The nearest curve that never rises, so that the last lucky point does not set the length."""
    fit = isotonic_regression(np.nan_to_num(rises, nan=1e9, posinf=1e9), increasing=False)
    return pd.Series(fit.x, rises.index)


def context_length(
    table: pd.DataFrame, ablation: str = "replaced", tolerance: float = CONTEXT_TOLERANCE
) -> Interval:
    """The shortest context of a `context_use` table from which the rise stays within `tolerance`.

    The interval is where the two edges of the curve's band do so. Bumps are smoothed away, unless
    they clear the tolerance by twice the band's margin, which luck does not bring about.
    """
    band = _band(table, ablation)
    rise, lower_edge, _ = band
    surely = (2 * lower_edge - rise).where(lower_edge < rise, 0)
    at_least = stays_within(surely, tolerance)
    value, low, high = (max(stays_within(_falling(curve), tolerance), at_least) for curve in band)
    return Interval(value, low, high, longest=int(table.index.max()))


def gradient_length(table: pd.DataFrame, tolerance: float = GRADIENT_TOLERANCE) -> Interval:
    """The fewest lags that hold all but `tolerance` of the summed norms of `gradient_decay`.

    Only the first half of the lags can tell: those that were not measured may hold much more.
    """
    longest = int(table.index[-1] // 2)
    value, low, high = (stays_within(c.loc[1:longest], tolerance) for c in _band(table, "tail"))
    return Interval(value, low, high, longest=longest)


def share_kept(norms: pd.Series, bptt: int) -> float:
    """The share of the summed gradient norms that training in pieces of `bptt` words keeps.

    A word's place in its piece is arbitrary, so only 1 - k/K of the losses reach lag k.

    >>> share_kept(pd.Series([1.0, 1.0]), bptt=2)
    0.75
    """
    reached = np.clip(1 - norms.index.to_numpy() / bptt, 0, None)
    return float((norms * reached).sum() / norms.sum())


@dataclass(frozen=True, eq=False)
class MemoryProfile:
    """What the direct measures found in one model. It is plain data, and can be pickled.

    Attributes
    ----------
    tables
        Tidy tables by name. Those that begin with ``price`` are of `context_price`, without its
        predictions. ``context`` is that of `context_use`, and ``gradient`` that of
        `gradient_decay` at the inputs. ``read_out`` and ``preference`` have the rows of
        `read_out` and `word_preference` for each ``layer``; those that end in ``_shuffled`` are of
        the same words in random order. ``read_out_no_memory`` is of the model made to forget
        everything before each word. A run's model also has ``read_out_output``, of its output
        alone.
    cautions
        What a reader must know before the numbers.
    parameters
        The model's number of weights.
    state_size
        How many numbers it carries from word to word; None if it has no fixed state.
    context_tolerance, gradient_tolerance
        The rise in perplexity, and the share of the gradient, that count as none. The tables do
        not depend on them, so ``dataclasses.replace`` gives the profile under others.
    capacity_directions
        How many of the input's leading directions were read out; None if all were.
    left_out
        The measures that were asked for and could not be taken, each with its cause.

    Examples
    --------
    >>> rises = pd.DataFrame({"context": [1, 2, 3], "replaced": [0.4, 0.1, 0.02]})
    >>> MemoryProfile({"context": rises}).summary()[["context", "capacity"]].tolist()
    [3.0, nan]
    """

    tables: dict[str, pd.DataFrame] = field(repr=False)
    cautions: list[str] = field(default_factory=list)
    parameters: int | None = None
    state_size: int | None = None
    context_tolerance: float = CONTEXT_TOLERANCE
    gradient_tolerance: float = GRADIENT_TOLERANCE
    capacity_directions: int | None = None
    left_out: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_positive("context_tolerance", self.context_tolerance)
        check_positive("gradient_tolerance", self.gradient_tolerance, 1)

    @property
    def measures(self) -> list[str]:
        """The measures that were taken."""
        return [name for name in MEASURES if name.replace("capacity", "read_out") in self.tables]

    @property
    def price(self) -> ContextPrice | None:
        """What `context_price` found, but for its predictions; None if it was not taken."""
        return ContextPrice.from_tables(self.tables) if "price" in self.tables else None

    def curve(self, name: str) -> pd.DataFrame:
        """A table, indexed by its context or lag. Of several layers, the one that scores most."""
        table = self.tables[name]
        if "layer" not in table:
            return table.set_index("lag" if "lag" in table else "context")
        layers = by_layer(table).values()
        if name.startswith("read_out"):
            return max(layers, key=Capacity.of)
        return max(layers, key=lambda layer: _mean_preference(layer).mean)

    def _control(self, name: str) -> pd.DataFrame | None:
        """The read-out with no memory, of the layer that `curve` picks. Only real text has one."""
        control = self.tables.get("read_out_no_memory") if name == "read_out" else None
        if control is None or "layer" not in control:
            return None if control is None else control.set_index("lag")
        layers = by_layer(self.tables[name])
        return by_layer(control)[max(layers, key=lambda layer: Capacity.of(layers[layer]))]

    def capacity(self, name: str = "read_out") -> Capacity:
        """The capacity in one of the read-outs."""
        return Capacity.of(self.curve(name), self._control(name))

    @property
    def last_held(self) -> int:
        """The longest lag that is held more clearly than it would be with no memory, or 0."""
        return last_held(self.curve("read_out"), self._control("read_out"))

    def interval(self, name: str) -> Interval:
        """One of the quantities of `summary`, with its interval."""
        if name in ("bits", "span") and self.price:
            row = self.price.summary()
            longest = int(row.horizon) if name == "span" else None
            return Interval(row[name], row[f"{name}_low"], row[f"{name}_high"], longest=longest)
        if name in ABLATION_OF and ABLATION_OF[name] in self.tables.get("context", ()):
            return context_length(self.curve("context"), ABLATION_OF[name], self.context_tolerance)
        if name == "gradient_reach" and "gradient" in self.tables:
            return gradient_length(self.curve("gradient"), self.gradient_tolerance)
        read_out = name.replace("capacity", "read_out")
        if name.startswith("capacity") and read_out in self.tables:
            held = self.capacity(read_out)
            return Interval(float(held), held.low, math.inf if held.at_least else held.high)
        if name.startswith("preference") and name in self.tables:
            return _mean_preference(self.curve(name))
        return Interval(math.nan, math.nan, math.nan)

    def summary(self) -> pd.Series:
        """One number for each quantity; its 95% interval is under ``_low`` and ``_high``.

        ``bits``, ``span``
            What the past is worth, and how far back nine tenths of that is drawn from, as in
            `context_price`; with its ``horizon`` and ``pasts``. No memory gives 0 and 1.
        ``context``, ``context_from_nothing``, ``context_in_order``
            The words after which the perplexity is within the tolerance, if the earlier ones
            are replaced, dropped or shuffled. No memory gives 1.
        ``gradient_reach``
            The words that hold all but the tolerance of the gradient. No memory gives 1.
        ``capacity``, and those that end in ``_shuffled``, ``_output`` and ``_no_memory``
            The `memory_capacity` of each read-out.
        ``preference``, ``preference_shuffled``
            The mean `word_preference` over lags 1 to 15. No memory gives 0.

        More than was tried is infinite, and what was not measured is NaN.
        """
        row = {name: getattr(self, name) for name in _SIZES}
        for name in QUANTITIES:
            if name not in _SIZES:
                row[name], row[f"{name}_low"], row[f"{name}_high"] = self.interval(name).estimates
        for name in ("horizon", "pasts"):
            row[name] = self.price.summary()[name] if self.price else math.nan
        return pd.Series(row, dtype=float)

    def to_tables(self) -> dict[str, pd.DataFrame]:
        """All of it as tables, which is what a study stores."""
        about = pd.DataFrame([{name: getattr(self, name) for name in _ABOUT}])
        tables = {**self.tables, "about": about, "cautions": pd.DataFrame({"text": self.cautions})}
        if self.left_out:
            tables["left_out"] = pd.DataFrame(self.left_out.items(), columns=["measure", "cause"])
        return tables

    @classmethod
    def from_tables(cls, tables: dict[str, pd.DataFrame]) -> Self:
        """The reverse of `to_tables`."""
        rest = dict(tables)
        about = rest.pop("about").to_dict("records")[0] if "about" in rest else {}
        cautions = rest.pop("cautions").text.tolist() if "cautions" in rest else []
        left_out = dict(rest.pop("left_out").to_numpy()) if "left_out" in rest else {}
        return cls(rest, cautions, left_out=left_out, **about)


def _mean_preference(table: pd.DataFrame) -> Interval:
    last = table.loc[:PREFERENCE_LAGS].iloc[-1]
    return Interval(last.average, last.average_low, last.average_high)


def profile_of_arrays(sample: Sequences) -> MemoryProfile:
    """The read-out, which is all that the direct measures can say without the model."""
    found = read_sample(sample)
    control = read_sample(without_memory(sample), len(found.table) - 1)
    tables = {
        "read_out": found.table.reset_index(),
        "read_out_no_memory": control.table.reset_index(),
    }
    cautions = sample.doubts() + found.cautions
    return MemoryProfile(tables, cautions, capacity_directions=found.directions)


def _is_out_of_memory(error: BaseException | None) -> bool:
    """On a CPU, torch raises a plain RuntimeError, which a wrapped model's own error may follow."""
    if error is None:
        return False
    is_torchs = type(error).__name__ == "OutOfMemoryError" or "DefaultCPUAllocator" in str(error)
    return isinstance(error, MemoryError) or is_torchs or _is_out_of_memory(error.__cause__)


def profile_of(
    model: Any,
    tokens: Any,
    *,
    measures: Iterable[str] | None = None,
    on_measure: Callable[[str, MemoryProfile], object] | None = None,
    to_store: bool = False,
    max_context: int | None = None,
    positions: int | None = None,
    seed: int = 0,
    context_tolerance: float = CONTEXT_TOLERANCE,
    gradient_tolerance: float = GRADIENT_TOLERANCE,
) -> MemoryProfile:
    """Take these measures of a model. The other arguments are those of `measure`.

    One that fails is left out with its cause; only if all do is the first error raised. After
    each, `on_measure` is given its name and the profile so far. A profile `to_store` fails if
    memory runs out, since the next try may have more.
    """
    from .battery import Battery

    names = chosen_measures(measures)
    profile = MemoryProfile(
        {}, context_tolerance=context_tolerance, gradient_tolerance=gradient_tolerance
    )
    battery = Battery(model, tokens, max_context, positions, seed)
    parameters = battery.model.weights
    profile = replace(profile, parameters=parameters, state_size=battery.model.state_size)
    errors = []
    for name in names:
        try:
            profile = replace(profile, tables=profile.tables | getattr(battery, name)())
        except Exception as error:  # a user's model may raise anything
            if to_store and _is_out_of_memory(error):
                raise MemrnnError(f"The {name} ran out of memory: {error}") from error
            cause = str(error) if isinstance(error, MemrnnError) else repr(error)
            profile = replace(profile, left_out={**profile.left_out, name: cause})
            errors.append(error)
        cautions = battery.all_cautions()
        profile = replace(profile, cautions=cautions, capacity_directions=battery.directions)
        if len(errors) == len(names):
            raise errors[0]
        if on_measure:
            on_measure(name, profile)
    return profile
