"""Key-value recall: can a unit fetch a fact on demand? After Arora et al. (arXiv:2312.04927).

An episode is some pairs of a key and a value, a gap of blanks, and then every key again in another
order. At each of those keys the network must name its value. It is never shown the answers, so it
cannot rule any out. Every episode is new, and nothing about a pair can be learnt in the weights.
"""

import math
import time
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..store.formats import Record, library_versions
from ..tuned.compiling import interruptible
from .config import RecallConfig
from .devices import check_device, processor_name, seed_device, torch_for_training
from .model import TiedModel
from .states import state_size

TEST_EPISODES = 2_048
_CURVE_POINTS = 20
_CLIP = 1.0


def episodes(
    config: RecallConfig, count: int, random: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """Tokens of shape (time, count), and the answers to the last `pairs` of them.

    Keys are the first tokens, values the next, and the blank is the last. An episode's keys all
    differ; its values may repeat.
    """
    every_key = np.tile(np.arange(config.keys), (count, 1))
    keys = random.permuted(every_key, axis=1)[:, : config.pairs]
    values = random.integers(config.values, size=keys.shape)
    order = random.permuted(every_key[:, : config.pairs], axis=1)
    facts = np.stack([keys, config.keys + values], axis=2).reshape(count, -1)
    blanks = np.full((count, config.gap), config.keys + config.values)
    tokens = np.hstack([facts, blanks, np.take_along_axis(keys, order, axis=1)])
    return torch.tensor(tokens.T), torch.tensor(np.take_along_axis(values, order, axis=1).T)


def guessing(answers: Tensor) -> float:
    """The best score without knowing which key has which value: name the episode's commonest."""
    return float((answers == answers.mode(dim=0).values).double().mean())


class RecallModel(nn.Module):
    """A unit between token vectors and an output layer of its own, which scores the values."""

    def __init__(self, config: RecallConfig) -> None:
        super().__init__()
        tokens, self.pairs = config.keys + config.values + 1, config.pairs
        self.reader = TiedModel(tokens, config.cell, config.width, cell_args=config.cell_args)
        nn.init.normal_(self.reader.embedding.weight)
        self.out = nn.Linear(config.width, config.values)

    def forward(self, tokens: Tensor) -> Tensor:
        hidden, _ = self.reader.recur(self.reader.embedding(tokens))
        return self.out(hidden[-self.pairs :])


def _fit(model: RecallModel, config: RecallConfig, curve: list[Record]) -> str | None:
    """Train, and add to the learning curve. Returns what went wrong, if it diverged."""
    random, place = np.random.default_rng([config.seed, 0]), model.out.weight.device
    optimizer = torch.optim.Adam(model.train().parameters(), config.lr)
    recent = []
    for step in range(1, config.steps + 1):
        gap = int(random.integers(config.gap + 1)) if config.mixed_gaps else config.gap
        batch = episodes(replace(config, gap=gap), config.batch_size, random)
        tokens, answers = (part.to(place) for part in batch)
        scores = model(tokens)
        loss = functional.cross_entropy(scores.flatten(0, 1), answers.flatten())
        optimizer.zero_grad()
        loss.backward()
        if not (loss + nn.utils.clip_grad_norm_(model.parameters(), _CLIP)).isfinite():
            return f"At step {step:,}, the loss or the gradient of {config.cell} was not finite."
        optimizer.step()
        recent.append((loss.item(), (scores.argmax(dim=2) == answers).float().mean().item()))
        if step % math.ceil(config.steps / _CURVE_POINTS) == 0 or step == config.steps:
            mean_loss, accuracy = np.mean(recent, axis=0).round(4).tolist()
            curve.append({"step": step, "loss": mean_loss, "accuracy": accuracy})
            recent.clear()
    return None


def train_recall(config: RecallConfig, device: str = "cpu") -> Record:
    """Train a unit on key-value recall, and test it on new episodes.

    Returns
    -------
    dict
        ``accuracy``, the share of ``questions`` answered rightly; what ``chance`` would score, and
        ``guessing`` among the episode's own values; the unit's ``state_size`` and ``parameters``;
        and a learning ``curve``. A training that diverged has no accuracy, and the cause under
        ``diverged``.

    Examples
    --------
    >>> record = train_recall(RecallConfig("gru", pairs=1, steps=60, width=8, keys=2, values=4))
    >>> record["accuracy"], record["chance"]
    (1.0, 0.25)
    """
    place, started = check_device(device), time.perf_counter()
    tokens, answers = episodes(config, TEST_EPISODES, np.random.default_rng([config.seed, 1]))
    with interruptible(), torch_for_training(place):
        seed_device(config.seed, place)
        model = RecallModel(config)
        record: Record = {
            "config": config.as_record(),
            "accuracy": None,
            "questions": answers.numel(),
            "chance": 1 / config.values,
            "guessing": guessing(answers),
            "state_size": state_size(model.reader.eval()),
            "parameters": sum(weight.numel() for weight in model.reader.unit.parameters()),
            "curve": [],
            "device": place.type,
            "processor": processor_name(place),
            "versions": library_versions("torch", "numpy", "numba"),
        }
        model.reader.move_to(place)
        if failure := _fit(model.to(place), config, record["curve"]):
            record["diverged"] = failure
        else:
            with torch.no_grad():
                batches = tokens.to(place).split(config.batch_size, dim=1)
                given = torch.cat([model.eval()(batch).argmax(dim=2) for batch in batches], dim=1)
            record["accuracy"] = float((given.cpu() == answers).double().mean())
    return {**record, "seconds": round(time.perf_counter() - started, 2)}
