"""Trains a unit on a task of memory, and tests it. Every episode is new."""

import math
import time
from collections.abc import Iterator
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
from .tasks import (
    NO_QUESTION,
    Episodes,
    commonest_for_token,
    commonest_in_episode,
    draw,
    task_function,
)

TEST_EPISODES = 2_048
_CURVE_POINTS = 20
_CLIP = 1.0


def _as_tensors(tokens: np.ndarray, answers: np.ndarray) -> tuple[Tensor, Tensor]:
    first = (answers != NO_QUESTION).any(axis=0).argmax()
    return torch.tensor(tokens.T), torch.tensor(answers[:, first:].T)


def episodes(
    config: RecallConfig, count: int, random: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """Tokens of shape (time, count), and their answers from the first question on."""
    return _as_tensors(*draw(task_function(config), count, config.trained_length, random))


def _training_batches(config: RecallConfig) -> Iterator[Episodes]:
    """The same ones at every call, and for every unit."""
    task, random = task_function(config), np.random.default_rng([config.seed, 0])
    for _ in range(config.steps):
        if config.mixed_gaps:
            task = task_function(replace(config, gap=int(random.integers(config.gap + 1))))
        yield draw(task, config.batch_size, config.trained_length, random)


def _kinds(config: RecallConfig, tests: list[Episodes]) -> tuple[int, int]:
    """How many different tokens and answers there are. Some may be rare, so all are looked at."""
    if config.task == "pairs":
        return config.keys + config.values + 1, config.values
    largest = [(t.max(), a.max()) for part in (tests, _training_batches(config)) for t, a in part]
    tokens, answers = np.max(largest, axis=0).tolist()
    return tokens + 1, answers + 1


class RecallModel(nn.Module):
    """A unit between token vectors and an output layer of its own, which scores the answers."""

    def __init__(self, config: RecallConfig, tokens: int, answers: int) -> None:
        super().__init__()
        self.reader = TiedModel(tokens, config.cell, config.width, cell_args=config.cell_args)
        nn.init.normal_(self.reader.embedding.weight)
        self.out = nn.Linear(config.width, answers)

    def forward(self, batch: Episodes) -> tuple[Tensor, Tensor]:
        """The scores at each question, and the right answers."""
        tokens, answers = (part.to(self.out.weight.device) for part in _as_tensors(*batch))
        hidden, _ = self.reader.recur(self.reader.embedding(tokens))
        is_asked = answers != NO_QUESTION
        return self.out(hidden[-len(answers) :])[is_asked], answers[is_asked]


def _fit(model: RecallModel, config: RecallConfig, curve: list[Record]) -> str | None:
    """Train, and add to the learning curve. Returns what went wrong, if it diverged."""
    optimizer = torch.optim.Adam(model.train().parameters(), config.lr)
    recent = []
    for step, batch in enumerate(_training_batches(config), 1):
        scores, answers = model(batch)
        loss = functional.cross_entropy(scores, answers)
        optimizer.zero_grad()
        loss.backward()
        if not (loss + nn.utils.clip_grad_norm_(model.parameters(), _CLIP)).isfinite():
            return f"At step {step:,}, the loss or the gradient of {config.cell} was not finite."
        optimizer.step()
        recent.append((loss.item(), (scores.argmax(dim=1) == answers).float().mean().item()))
        if step % math.ceil(config.steps / _CURVE_POINTS) == 0 or step == config.steps:
            mean_loss, accuracy = np.mean(recent, axis=0).round(4).tolist()
            curve.append({"step": step, "loss": mean_loss, "accuracy": accuracy})
            recent.clear()
    return None


@torch.no_grad()
def _accuracy(model: RecallModel, test: Episodes, batch_size: int) -> float:
    """The share of questions answered rightly. Scores that have overflowed answer nothing."""
    right = []
    for first in range(0, len(test[0]), batch_size):
        rows = slice(first, first + batch_size)
        scores, answers = model.eval()((test[0][rows], test[1][rows]))
        right.append((scores.argmax(dim=1) == answers) & scores.isfinite().all(dim=1))
    return float(torch.cat(right).double().mean())


def train_recall(config: RecallConfig, device: str = "cpu") -> Record:
    """Train a unit on a task, and test it on new episodes.

    Returns
    -------
    dict
        ``accuracy``, the share of ``questions`` answered rightly; what ``chance`` and the best
        ``guessing`` would score; ``test_accuracy`` and ``test_guessing``, at any `test_length`; the
        unit's ``state_size`` and ``parameters``; and a learning ``curve``. A training that diverged
        has no accuracy, and the cause under ``diverged``.

    Examples
    --------
    >>> record = train_recall(RecallConfig("gru", pairs=1, steps=60, width=8, keys=2, values=4))
    >>> record["accuracy"], record["chance"]
    (1.0, 0.25)
    """
    place, started = check_device(device), time.perf_counter()
    task, random = task_function(config), np.random.default_rng([config.seed, 1])
    record: Record = {"config": config.as_record()}
    tests = {}
    for prefix, length in (("", config.trained_length), ("test_", config.test_length)):
        if length:
            test = tests[prefix] = draw(task, TEST_EPISODES, length, random)
            if config.task == "pairs":
                guessing = commonest_in_episode(test[1])
            else:
                guessing = commonest_for_token(draw(task, TEST_EPISODES, length, random), test)
            record |= {f"{prefix}accuracy": None, f"{prefix}guessing": guessing}
    tokens, answers = _kinds(config, list(tests.values()))

    with interruptible(), torch_for_training(place):
        seed_device(config.seed, place)
        model = RecallModel(config, tokens, answers)
        record |= {
            "questions": int((tests[""][1] != NO_QUESTION).sum()),
            "chance": 1 / answers,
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
            for prefix, test in tests.items():
                record[f"{prefix}accuracy"] = _accuracy(model, test, config.batch_size)
    return {**record, "seconds": round(time.perf_counter() - started, 2)}
