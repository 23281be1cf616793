"""Does one model remember more than another, beyond the luck of the seed?

The rules are those of book/analysis.md, and the sentences are in ``templates/compare.*``.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, MemrnnError, check_integer, check_positive
from ..intervals import HALF_A_TOKEN, Interval, cost, difference, over_seeds
from ..limits import SWEEP_SEEDS
from ..measures.defaults import CONTEXT_TOLERANCE, GRADIENT_TOLERANCE, chosen_measures
from ..measures.profile import MemoryProfile
from ..runs.grid import as_list, with_settings
from ..runs.jobs import Job, merged
from ..runs.runner import Machines, work_through
from ..store import Output, Record, Store
from ..training.config import TrainingConfig
from .figures.comparisons import titles
from .figures.direct import Curves, price_by_kind
from .memory_table import FAILED, MEASURED, as_table, has_not_learnt, memory_rows, store_for
from .pages import paragraph, render

MEASURES = ("bits", "span", "context", "gradient_reach", "capacity", "valid_ppl")
NO_MEMORY = {"bits": 0, "span": 1, "context": 1, "gradient_reach": 1, "capacity": 0}

_LENGTHS = ("span", "context", "gradient_reach")
_CAUTIONS = ("lost", "unlearnt", "texts", "sizes", "directions", "cut_short")
# What two models must share to be compared in a measure; in any other, their kind of token.
_SHARED = {
    "bits": ["text_id", "pasts"],
    "span": ["text_id", "pasts"],
    "capacity": ["token", "capacity_directions"],
    "valid_ppl": ["text_id"],
}

COMPARE_FILES = ("compare.html", "compare.csv")


def _capped(table: pd.DataFrame) -> pd.DataFrame:
    """A length over the longest that was tried counts as that longest. Its upper end stays open."""
    return table.assign(
        **{
            length + edge: table[length + edge].clip(upper=table[f"longest_{length}"])
            for length in ("context", "gradient_reach")
            for edge in ("", "_low")
        }
    )


def _networks(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Each network's value and its own interval, as `Interval.widened` takes them."""
    ends = rows.reindex(columns=[measure, f"{measure}_low", f"{measure}_high"])
    return ends.set_axis(["value", "low", "high"], axis="columns")


@dataclass
class Ranking:
    """The fields of a `Comparison`, and all that follows from them."""

    table: pd.DataFrame
    profiles: dict[str, list[MemoryProfile]]
    at_epochs: Sequence[int]

    def __post_init__(self) -> None:
        self.table, self.names = _capped(self.table), titles(self.table.model)
        self.final = self.table[self.table.final]
        self.measured = self.final[self.final.status == MEASURED]
        self.seeds = dict(iter(self.measured.groupby("model", sort=False)))
        self.unlearnt = self.measured[
            has_not_learnt(self.measured.valid_ppl, self.measured.unigram_ppl)
        ]
        self.noun = self.measured.token.iloc[0] if self.measured.token.nunique() == 1 else "token"
        self.no_memory = NO_MEMORY

    def value(self, model: str, measure: str) -> Interval:
        """A model's mean, with its interval over the seeds; of one network, over the text."""
        networks = _networks(self.seeds[model], measure)
        if len(networks) == 1:
            return Interval(*networks.iloc[0])
        if measure == "valid_ppl":
            return Interval(*np.exp(over_seeds(np.log(networks.value)).estimates))
        least = HALF_A_TOKEN * (measure in _LENGTHS)
        found = over_seeds(networks.value).widened(networks, least=least)
        return replace(found, low=max(found.low, 1)) if measure in _LENGTHS else found

    def is_unknown(self, model: str) -> bool:
        """Whether its memory goes on past the horizon, while its bits are not clear of 0."""
        bits = self.value(model, "bits")
        return bits.high == np.inf and bits.low <= 0

    def lead(self, ahead: str, behind: str, measure: str = "bits") -> Interval | None:
        """By how much one model exceeds another, if they can be compared; a share of perplexity."""
        both = self.seeds[ahead], self.seeds[behind]
        shared = pd.concat(both)[_SHARED.get(measure, ["token"])]
        if any(rows[measure].isna().all() for rows in both) or len(shared.drop_duplicates()) > 1:
            return None
        ours, theirs = (_networks(rows, measure) for rows in both)
        if measure == "valid_ppl":
            return cost(ours.value, theirs.value)
        least = HALF_A_TOKEN * (measure in _LENGTHS)
        return difference(ours.value, theirs.value).widened(ours, theirs, least)

    def ordered(self, measure: str) -> list[str]:
        """The models that have this measure, the largest first."""
        means = pd.Series({m: self.value(m, measure).mean for m in self.seeds}, dtype=float)
        return list(means.dropna().sort_values(ascending=False, kind="stable").index)

    def ranked(self, measure: str = "bits") -> list[str]:
        """The same, without those of which no seed learnt."""
        learnt = set(self.measured.drop(self.unlearnt.index).model)
        return [model for model in self.ordered(measure) if model in learnt]

    def leads(self, models: list[str], measure: str = "bits") -> list[tuple[str, str, Interval]]:
        """Each pair that can be compared, and the first's lead."""
        pairs = ((*pair, self.lead(*pair, measure)) for pair in combinations(models, 2))
        return [(ahead, behind, lead) for ahead, behind, lead in pairs if lead]

    def remarks(self, of_measures: bool) -> list[str]:
        """What the measures said, or else the rows' notes: each once, after its models' names."""
        noted = self.table.query("note != '' and status != 'diverged'")
        said = [
            (row.model, row.note if row.status == MEASURED else f"Not measured. {row.note}")
            for row in noted.itertuples()
        ]
        if of_measures:
            seeds = [(model, one) for model, each in self.profiles.items() for one in each]
            said = [
                (m, text) for m, one in seeds for text in (*one.cautions, *one.left_out.values())
            ]
        about: dict[str, dict[str, None]] = {}
        for model, text in said:
            about.setdefault(text, {})[self.names[model]] = None
        return [f"{', '.join(names)}: {text}" for text, names in about.items()]

    def cautions(self) -> list[str]:
        return [*self.remarks(of_measures=False), *filter(None, map(self.say, _CAUTIONS))]

    def curves(self, name: str) -> Curves:
        """Each model's mean curve, with a band that covers the intervals of all its seeds."""

        def curve(profile: MemoryProfile) -> pd.DataFrame:
            is_price = name == "price_kinds"
            return price_by_kind(profile.tables[name])["all"] if is_price else profile.curve(name)

        curves = {}
        for model, profiles in self.profiles.items():
            if seeds := [curve(profile) for profile in profiles if name in profile.tables]:
                table = pd.concat(seeds).select_dtypes("number")
                edges = {"low": "min", "high": "max"}
                how = {column: edges.get(column.rpartition("_")[2], "mean") for column in table}
                curves[self.names[model]] = table.groupby(level=0).agg(how)
        return curves

    def stages(self) -> pd.DataFrame:
        """The rows of the asked epochs, and then of the best, each with its ``stage``."""
        rows = self.table[self.table.status == MEASURED]
        asked = rows[rows.epoch.isin(self.at_epochs) & rows.model.isin(rows.model[~rows.final])]
        asked = asked.sort_values("epoch", kind="stable").assign(stage=asked.epoch.astype(str))
        staged = pd.concat([self.measured.assign(stage="best"), asked])
        return staged.assign(stage=pd.Categorical(staged.stage, [*asked.stage.unique(), "best"]))

    def say(self, macro: str, *arguments: object) -> str:
        return paragraph("compare.txt", macro, *arguments, found=self)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. Print it to read the verdict. It is plain data, and can be pickled.

    Attributes
    ----------
    table
        A row for each ``model``, ``seed`` and ``epoch``, with the quantities of
        `MemoryProfile.summary`. The rows that are ``final`` are of the weights that training kept.
        A ``status`` other than ``measured`` says why a row has no numbers.
    profiles
        For each model, the `MemoryProfile` of each of its seeds' final weights.
    at_epochs
        The epochs of training that were asked for.

    Examples
    --------
    >>> text = ptb.sample(500, max_vocabulary=20)
    >>> small = {"epochs": 1, "width": 4, "positions": 8, "max_context": 3, "progress": False}
    >>> compare("lstm,vrnn", text, seeds=1, **small).table.state_size.tolist()
    [8, 4]
    """

    table: pd.DataFrame
    profiles: dict[str, list[MemoryProfile]] = field(default_factory=dict)
    at_epochs: tuple[int, ...] = ()

    def _ranking(self) -> Ranking:
        return Ranking(self.table, self.profiles, self.at_epochs)

    @property
    def differences(self) -> pd.DataFrame:
        """A row for each ``measure`` and pair of models: by how much the ``larger`` exceeds the
        ``smaller``, Welch's 95% interval from ``low`` to ``high``, and whether it ``survives``.

        That of ``valid_ppl`` is a share, so 0.05 is 5%. Only ``bits`` rank the models' memory.
        """
        found = self._ranking()
        rows = [
            (measure, larger, smaller, *lead.estimates, lead.seeds, lead.low > 0)
            for measure in MEASURES
            for larger, smaller, lead in found.leads(found.ordered(measure), measure)
        ]
        columns = ["measure", "larger", "smaller", "difference", "low", "high", "seeds", "survives"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def cautions(self) -> list[str]:
        """What makes the comparison unfair or incomplete."""
        return self._ranking().cautions()

    @property
    def has_failures(self) -> bool:
        """Whether some job ended in an error. To diverge is a result, and no failure."""
        return bool((self.table.status == FAILED).any())

    def __repr__(self) -> str:
        found = self._ranking()
        main = [measure for measure in ("bits", "span", "valid_ppl") if found.ordered(measure)]
        cells = [[found.say("cell", model, measure) for measure in main] for model in found.seeds]
        names, headings = (
            map(found.names.get, found.seeds),
            [f" {found.say('title', m)}" for m in main],
        )
        table = pd.DataFrame(cells, list(names), headings).to_string() if main else ""
        cautions = [f"Caution: {caution}" for caution in found.cautions()]
        parts = found.say("conclusion"), table, found.say("prediction"), found.say("next")
        return "\n\n".join(filter(None, [*parts, *cautions]))

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Write ``compare.html``, and `table` as ``compare.csv``. Returns the folder."""
        contents = render("compare.html", found=self._ranking()), self.table
        return Output(Path(folder)).write_all(dict(zip(COMPARE_FILES, contents, strict=True)))


def checked_tolerances(context: float, gradient: float) -> Record:
    return {
        "context_tolerance": check_positive("context_tolerance", context),
        "gradient_tolerance": check_positive("gradient_tolerance", gradient, 1),
    }


def checked_sampling(
    measures: Sequence[str] | None, positions: int | None, max_context: int | None
) -> Record:
    """The arguments of `profile_of` that are not left to it."""
    given = {"positions": (positions, 2), "max_context": (max_context, 1)}
    sampling = {k: check_integer(k, n, least) for k, (n, least) in given.items() if n is not None}
    if "hulls" in (measures or ()):
        raise InputError("The hulls do not compare models' memory. `memrnn assess` gives a run's.")
    chosen = chosen_measures(measures)
    return sampling if chosen == chosen_measures(None) else {**sampling, "measures": chosen}


def checked_epochs(at_epochs: Sequence[int]) -> list[int]:
    return sorted({check_integer("An epoch", epoch, 0) for epoch in at_epochs})


def _answer(store: Store, job: Job) -> str:
    profiles = (row.get("profile") for row in memory_rows(job, store, {}) if row["final"])
    return next((f": {each.price}" for each in profiles if each and each.price), "")


def run_comparison(
    jobs: Sequence[Job],
    at_epochs: Sequence[int],
    tolerances: Record,
    machines: Machines,
    progress: bool = True,
) -> Comparison:
    """Run the jobs, and gather their rows. A job that fails spares the others."""
    rows = []
    causes: dict[str, str | None] = {}
    with TemporaryDirectory() as folder:
        places = {False: (store_for(at_epochs), machines), True: (Store(Path(folder)), Machines())}
        for is_local, (store, runner) in places.items():
            if chosen := merged(job for job in jobs if job.is_local == is_local):
                failed = work_through(chosen, store, runner, progress, partial(_answer, store))
                causes |= {job.key: why for job, why in failed}
        for job in jobs:
            for row in memory_rows(job, places[job.is_local][0], tolerances):
                rows.append(row | {"note": causes.get(job.key)} if row["status"] == FAILED else row)
    if all(row["status"] == FAILED for row in rows):
        lines = "\n".join(dict.fromkeys(map(str, causes.values())))
        raise MemrnnError(f"Every job failed, so there is nothing to compare.\n{lines}")
    profiles: dict[str, list[MemoryProfile]] = {}
    for row in rows:
        if row["final"] and "profile" in row:
            profiles.setdefault(row["model"], []).append(row["profile"])
    return Comparison(as_table(rows), profiles, tuple(at_epochs))


def compare(
    models: Any,
    corpus: Any = None,
    seeds: int = SWEEP_SEEDS,
    *,
    config: TrainingConfig | None = None,
    at_epochs: Sequence[int] = (),
    measures: Sequence[str] | None = None,
    positions: int | None = None,
    max_context: int | None = None,
    context_tolerance: float = CONTEXT_TOLERANCE,
    gradient_tolerance: float = GRADIENT_TOLERANCE,
    cell: Sequence[str] | str = (),
    allow_edited: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
    device: str = "cpu",
    progress: bool = True,
    **settings: Any,
) -> Comparison:
    """Rank models by what their memory is worth in bits, and say which leads survive the seeds.

    Runs and their measurements are kept in the cache, so an interrupted comparison resumes, and
    a wider one reuses them. A unit that diverges gets a row that says so.

    Parameters
    ----------
    models
        A list of any of these, or a mapping from your own names to them. There, a list of
        finished models counts as the seeds of one.

        - A unit to train: ``"gru"``, ``"my_units:Leaky"``, one with settings of its own such as
          ``"delta(size=7, lr=5)"``, or a `TrainingConfig`.
        - A `Run`, or the path of one. Runs that differ only in their seed are one model.
        - ``"hf:NAME"``, or a module that `measure` takes.
    corpus
        A `Corpus`, or what `load_corpus` takes. Runs know their own. For modules alone, token
        ids will do.
    seeds
        How many to train of each unit, counting up from that of `config`.
    config, settings
        What the units share: a `TrainingConfig`, or its fields by name, such as ``epochs=5``.
    at_epochs
        Also measure the units after these epochs; 0 is the untrained network.
    measures, positions, max_context, context_tolerance, gradient_tolerance
        As in `measure`.
    cell, allow_edited
        As in `load_run`, for the paths of runs that hold units of your own. `cell` may be a list.
    workers, scheduler, device, progress
        As in `sweep_bptt`. A module or `Run` in memory is measured in this process.

    Examples
    --------
    >>> text = ptb.sample(500, max_vocabulary=20)
    >>> small = {"epochs": 1, "width": 4, "positions": 8, "max_context": 3, "progress": False}
    >>> compare(["lstm", "vrnn"], text, seeds=1, **small).differences.survives.any().item()
    False
    """
    from .comparison_jobs import comparison_jobs

    tolerances = checked_tolerances(context_tolerance, gradient_tolerance)
    machines, at_epochs = Machines(workers, scheduler, device), checked_epochs(at_epochs)
    config = with_settings(config or TrainingConfig(), settings)
    sampling = checked_sampling(measures, positions, max_context)
    jobs = comparison_jobs(
        models, corpus, seeds, config, at_epochs, sampling, as_list(cell), allow_edited
    )
    return run_comparison(jobs, at_epochs, tolerances, machines, progress)
