"""The recorded results, gathered into the tables and sentences that several pages share."""

import numpy as np
import pandas as pd

from . import claims
from .advice import CONTEXT_TOLERANCE, GRADIENT_TOLERANCE, Advice, enough_bptt, stays_within
from .config import TrainingConfig
from .files import Record, read_record
from .indicators import INDICATORS, memory_indicators, oriented, plateau
from .limits import SEQUENCE_LENGTH
from .plan import load_plan
from .readout import capacity, depth
from .records import Results, find_study
from .store import default_store
from .studies import SYSTEM_WINDOW
from .sweeps import sweep
from .tables import recorded

CURVE_EXPERIMENTS = {"ptb": ("main", "seeds"), "wikitext-2": ("wikitext-2",)}
SWEEP_EXPERIMENTS = {"ptb": "bptt", "wikitext-2": "wikitext-2-bptt"}


def curves(corpus: str) -> pd.DataFrame:
    """The recorded indicators of each unit and seed on a standard corpus."""
    return recorded(*CURVE_EXPERIMENTS[corpus], study="indicators")


def mean_curves(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each unit, the indicators by window, averaged over its seeds."""
    by_cell = table.groupby("cell", sort=False)
    return {str(cell): rows.groupby("window")[list(INDICATORS)].mean() for cell, rows in by_cell}


def seed_spread() -> pd.Series:
    """For each unit with several seeds, how far its worst perplexity lies above its best."""
    by_cell = recorded("main", "seeds").groupby("cell", sort=False).valid_ppl
    return (by_cell.max() / by_cell.min() - 1)[by_cell.size() > 1]


def evidence(split: str = "valid_ppl", seed: int | None = None) -> dict[str, claims.Evidence]:
    """What the claims are scored on: the mean over the recorded seeds, or one of them."""
    found = {}
    for corpus, experiment in SWEEP_EXPERIMENTS.items():
        table = curves(corpus)
        table = table if seed is None else table[table.seed == seed]
        found[corpus] = claims.Evidence(mean_curves(table), dict(sweep(experiment, split).items()))
    return found


def direct_tables(found: Results) -> dict[str, pd.DataFrame]:
    """The tables of a ``direct`` study, each indexed by its context or lag."""
    return {name: table.set_index(table.columns[0]) for name, table in found.tables.items()}


def advice_from(found: Results, *tolerances: float) -> Advice:
    tables = direct_tables(found)
    return Advice(tables["context"], tables["gradient"], *tolerances)


def recorded_direct(*experiments: str) -> dict[str, Results]:
    """The ``direct`` study of each unit of these experiments that has one."""
    found = {
        job.config.cell: find_study("direct", job.source, job.config)
        for job in load_plan(experiments)
    }
    return {cell: results for cell, results in found.items() if results}


def training_records(experiment: str) -> tuple[dict[str, Record], str]:
    """The training record of each unit of an experiment, and where they came from."""
    store = default_store()
    found = {
        job.config.cell: store.find(job.result_files["training"]) for job in load_plan([experiment])
    }
    records = {cell: read_record(place[0]) for cell, place in found.items() if place}
    return records, ", ".join(dict.fromkeys(place[1] for place in found.values() if place))


def papers_phrase_map() -> Results | None:
    return find_study("phrase", "wikitext-2", TrainingConfig("lstm"))


def cloud_curves(sequences: int = 500, seed: int = 0) -> pd.DataFrame:
    """The indicators of two independent Gaussian clouds."""
    return memory_indicators(
        *np.random.default_rng(seed).normal(size=(2, sequences, SEQUENCE_LENGTH, 2))
    )


def system_scores(
    found: Results,
    context_tolerance: float = CONTEXT_TOLERANCE,
    gradient_tolerance: float = GRADIENT_TOLERANCE,
) -> pd.DataFrame:
    """A row per known system and a column per measure, with higher always meaning more memory."""

    def at_window(table: str, column: str) -> pd.DataFrame:
        rows = found[table][found[table].window == SYSTEM_WINDOW]
        return rows.pivot_table(column, "system", "indicator", sort=False)

    def each(table: str, index: str, column: str) -> dict[str, pd.Series]:
        groups = found[table].groupby("system", sort=False)
        return {str(name): rows.set_index(index)[column] for name, rows in groups}

    def reach(table: str, index: str, column: str, tolerance: float) -> dict[str, int]:
        by_system = each(table, index, column).items()
        return {
            name: stays_within(curve, tolerance) or curve.index[-1] for name, curve in by_system
        }

    plane = oriented(at_window("chance", "value"))
    closeness = 1 - at_window("exact", "value") / at_window("exact", "chance")
    r2 = each("read_out", "lag", "r2")
    return pd.DataFrame({
        **{"1 − " * name.endswith("ior") + name.upper(): plane[name] for name in INDICATORS},
        "SCFM over chance": at_window("chance", "excess").scfm,
        "exact ECIO": closeness.ecio, "exact ICIO": closeness.icio,
        "hull distance": closeness.distance,
        "context used": reach("context", "context", "truncated", context_tolerance),
        "gradient reach": reach("gradient", "lag", "tail", gradient_tolerance),
        "read-out capacity": {name: capacity(curve) for name, curve in r2.items()},
        "read-out depth": {name: depth(curve) for name, curve in r2.items()},
    }).loc[list(r2)]  # fmt: skip


def checks_table(scored: dict[int, dict[str, list[claims.Check]]], corpus: str) -> pd.DataFrame:
    """Each check on a corpus, with its claim's verdict beside the first."""
    rows = []
    for number, each in scored.items():
        for index, check in enumerate(each.get(corpus, [])):
            claim = ("", "") if index else (number, claims.verdict(each[corpus]))
            needs, passes = f"{check.relation} {check.threshold:g}", "yes" if check.passed else "no"
            rows.append((*claim, check.quantity, float(check.measured), needs, passes))
    return pd.DataFrame(
        rows, columns=["Claim", "Verdict", "Quantity", "Measured", "Needs", "Passes"]
    )


def direct_summary(found: Results, tolerance: float = CONTEXT_TOLERANCE) -> dict[str, object]:
    """One number from each curve of a ``direct`` study."""
    tables = direct_tables(found)
    return {
        "words kept": stays_within(tables["context"].truncated, tolerance),
        "words in order": stays_within(tables["context"].shuffled, tolerance),
        "capacity": capacity(tables["read_out"].r2),
        "gradient lag": advice_from(found).bptt,
    }


def rate_comparison(window: int, split: str = "valid_ppl") -> pd.DataFrame:
    """The three units at the paper's rate, and the VRNN at the others that are recorded."""
    perplexity = recorded("main", "vrnn-rates").set_index(["cell", "lr"])[split]
    rows = {}
    for job in sorted(load_plan(["main", "vrnn-rates"]), key=lambda job: -job.config.lr):
        hulls, direct = (
            find_study(name, job.source, job.config) for name in ("indicators", "direct")
        )
        if hulls and direct:
            scfm = hulls["chance"].set_index(["indicator", "window"]).loc[("scfm", window)]
            summary = direct_summary(direct)
            rows[job.config.cell, f"{job.config.lr:g}"] = {
                "perplexity": perplexity[job.config.cell, job.config.lr],
                "saturated": hulls["states"].saturated[0],
                "SCFM": scfm.value,
                "excess": scfm.excess,
                "capacity": summary["capacity"],
                "words used": summary["words kept"],
            }
    return pd.DataFrame.from_dict(rows, "index").rename_axis(["unit", "rate"])


def rules_against_sweeps(tolerance: float, *advice_tolerances: float) -> pd.DataFrame:
    """The plateau rule and the gradient rule, beside the BPTT that each sweep found enough."""
    units, direct = mean_curves(curves("ptb")), recorded_direct("main")
    rows: dict[tuple[str, str], dict[str, object]] = {}
    for name, experiment in (("20 streams", "bptt"), ("700 tokens", "equal-tokens")):
        for cell in ("lstm", "gru"):
            perplexity = sweep(experiment)[cell].dropna()
            enough = enough_bptt(perplexity, tolerance) if len(perplexity) > 1 else None
            rules = {
                "plateau": plateau(units[cell].scfm),
                "gradient": advice_from(direct[cell], *advice_tolerances).bptt,
            }
            rows[name, cell] = {"tried": ", ".join(map(str, perplexity.index)), "enough": enough}
            for rule, length in rules.items():
                ratio = length / enough if length and enough else np.nan
                rows[name, cell] |= {f"{rule} rule": length, f"{rule} ratio": ratio}
    table = pd.DataFrame.from_dict(rows, "index").rename_axis(["updates", "unit"])
    return table.astype(dict.fromkeys(["enough", "plateau rule", "gradient rule"], "Int64"))
