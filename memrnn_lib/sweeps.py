"""The recorded BPTT sweeps, and what a short BPTT costs in them."""

from dataclasses import dataclass

import pandas as pd

from .plan import load_plan
from .tables import recorded


def sweep(experiment: str, column: str = "valid_ppl", seed: int = 0) -> pd.DataFrame:
    """Perplexity with a row per BPTT and a column per unit; NaN where a run is not recorded."""
    configs = [job.config for job in load_plan([experiment])]
    runs = recorded(experiment)
    table = runs[runs.seed == seed].pivot(index="bptt", columns="cell", values=column)
    cells = list(dict.fromkeys(config.cell for config in configs))
    lengths = sorted({config.bptt for config in configs})
    return table.reindex(index=lengths, columns=cells).astype(float)


def bptt_costs(perplexity: pd.DataFrame) -> pd.DataFrame:
    """How far each perplexity of a sweep lies above that of its longest BPTT."""
    return perplexity / perplexity.iloc[-1] - 1


def costs_by_seed() -> pd.DataFrame:
    """The cost of BPTT 15 against 35, with a row for each seed that has all its runs."""
    seeds = sorted({job.config.seed for job in load_plan(["bptt-seeds"])})
    costs = [bptt_costs(sweep("bptt-seeds", seed=seed)).loc[15] for seed in seeds]
    return pd.DataFrame(costs, pd.Index(seeds, name="seed")).dropna()


@dataclass(frozen=True)
class CostSplit:
    """What one short BPTT costs at a fixed batch size, and at equal tokens per update."""

    bptt: int
    usual: float
    equal: float

    @property
    def cause(self) -> str:
        if self.usual <= 0:
            return "there is no cost to explain"
        share = "most" if self.equal < self.usual / 2 else "half or less"
        return f"{share} of the cost comes from the smaller updates"


def split_cost(usual: pd.DataFrame, equal: pd.DataFrame, cell: str) -> CostSplit | None:
    """A unit's costs at the shortest BPTT that both sweeps hold, if they share a short one."""
    costs = pd.concat([bptt_costs(table)[cell].iloc[:-1] for table in (usual, equal)], axis=1)
    shared = costs.dropna().sort_index()
    return CostSplit(int(shared.index[0]), *shared.iloc[0]) if len(shared) else None
