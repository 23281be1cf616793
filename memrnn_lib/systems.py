"""Systems whose memory is known by construction, and a test of each measure against them."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from .arrays import Array
from .corpus import Corpus
from .model import State, TiedModel, map_state
from .training import Run, batches, side_by_side

_FIT_TOKENS = 100_000


class _Filter(nn.Module):
    """A weighted sum of the latest inputs; ``taps[k]`` weighs the input k steps back."""

    def __init__(self, taps: list[float]) -> None:
        super().__init__()
        self.taps = taps

    def forward(self, inputs: Tensor, state: State = None) -> tuple[Tensor, State]:
        held = len(self.taps) - 1
        past = inputs.new_zeros(held, *inputs.shape[1:]) if state is None else state
        line = torch.cat([past, inputs])
        terms = [tap * line[held - k : len(line) - k] for k, tap in enumerate(self.taps) if tap]
        return sum(terms[1:], terms[0]), line[len(inputs) :]


class _Noise(nn.Module):
    def __init__(self, like: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = like.mean(0), like.std(0)

    def forward(self, inputs: Tensor, state: State = None) -> tuple[Tensor, State]:
        return self.mean + self.spread * torch.randn_like(inputs), state


@dataclass(frozen=True)
class System:
    """`reach` is how many words back the state depends on; None where nobody knows."""

    name: str
    family: str
    reach: int | None

    @property
    def ahead(self) -> int:
        return int(self.family == "oracle")

    def unit(self, embeddings: Array) -> nn.Module:
        if self.family == "noise":
            return _Noise(torch.tensor(embeddings))
        if self.reach is None:
            return nn.LSTM(embeddings.shape[1], embeddings.shape[1])
        if self.family == "average":
            return _Filter([1 / (self.reach + 1)] * (self.reach + 1))
        return _Filter([0.0] * self.reach + [1.0])


SYSTEMS = (
    System("noise", "noise", 0),
    System("next-word oracle", "oracle", 0),
    System("copy", "copy", 0),
    *(System(f"delay {steps}", "delay", steps) for steps in (2, 5, 10)),
    *(System(f"average of {words}", "average", words - 1) for words in (2, 5, 10, 20)),
    System("untrained LSTM", "untrained", None),
)


@torch.no_grad()
def system_states(
    system: System, unit: nn.Module, embeddings: Array, ids: Array, tokens: Array
) -> Array:
    """The unit's states for `ids`, the sequences cut from the start of `tokens`."""
    stream = torch.tensor(embeddings[tokens[system.ahead : ids.size + system.ahead]])
    return unit(stream[:, None], None)[0].reshape(*ids.shape, -1).numpy()


class _ThenLinear(nn.Module):
    def __init__(self, unit: nn.Module, width: int) -> None:
        super().__init__()
        self.unit, self.linear = unit.requires_grad_(False), nn.Linear(width, width)

    def forward(self, inputs: Tensor, state: State = None) -> tuple[Tensor, State]:
        hidden, state = self.unit(inputs, state)
        return self.linear(hidden), state


def as_language_model(system: System, unit: nn.Module, run: Run, corpus: Corpus) -> TiedModel:
    """Give a fixed system a perplexity: fit a linear map from its state to the tied layer."""
    words, width = run.embeddings.shape
    model = TiedModel(words, "lstm", width)
    model.embedding.weight = nn.Parameter(torch.tensor(run.embeddings), requires_grad=False)
    model.bias = nn.Parameter(run.model.bias.detach().clone())
    model.unit = _ThenLinear(unit, width)
    optimiser = torch.optim.Adam([p for p in model.parameters() if p.requires_grad], lr=0.01)
    state = None
    for batch in batches(side_by_side(corpus.train[:_FIT_TOKENS], 20), 35):
        hidden, state = model(batch[system.ahead], map_state(Tensor.detach, state))
        optimiser.zero_grad()
        model.loss(hidden, batch[1]).backward()
        optimiser.step()
    return model


def known_orders() -> dict[str, list[tuple[str, str]]]:
    """Pairs (less memory, more memory) on which any measure of memory should agree."""
    named = {
        family: [s.name for s in SYSTEMS if s.family == family] for family in ("delay", "average")
    }
    memoryless = [system.name for system in SYSTEMS if system.reach == 0]
    return {
        "longer delay": list(combinations(["copy", *named["delay"]], 2)),
        "longer average": list(combinations(["copy", *named["average"]], 2)),
        "some over none": list(product(memoryless, named["delay"] + named["average"])),
    }


def share_in_order(scores: pd.DataFrame) -> pd.DataFrame:
    """For each column of `scores` (higher is more memory), the share of pairs it gets right."""
    return pd.DataFrame({
        order: np.mean([scores.loc[more] > scores.loc[less] for less, more in pairs], axis=0)
        for order, pairs in known_orders().items()
    }, scores.columns)  # fmt: skip
