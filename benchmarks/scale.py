"""Time and peak memory at the usual size and at ten times it, each in a process of its own."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

import memrnn_lib as lib

SEQUENCES, WORDS = 2_107, 10_000  # as in Penn Treebank


def prepare(task: str, factor: int, folder: Path) -> Callable[[], object]:
    random = np.random.default_rng(0)
    if task == "load_corpus, plain file":
        ranks = random.zipf(1.2, (factor * 50_000, 20)) % 200_000
        with (folder / "text.txt").open("w", encoding="utf-8") as file:
            file.writelines(" ".join(f"w{rank}" for rank in line) + "\n" for line in ranks)
        return lambda: lib.load_corpus(folder / "text.txt")
    if task == "train, 70,000 tokens, by vocabulary":
        splits = (random.integers(factor * WORDS, size=size) for size in (70_000, 700, 700))
        corpus = lib.Corpus("random", *splits, tuple(map(str, range(factor * WORDS))))
        return lambda: lib.train(corpus, lib.TrainingConfig(epochs=1))
    shape, call = {
        "assess, by sequences": ((factor * SEQUENCES, 35, 2), lib.assess),
        "assess, 100 sequences, by length": ((100, factor * 35, 2), lib.assess),
        "read_out, by sequences": ((factor * SEQUENCES, 35, 50), lib.read_out),
        "project by t-SNE, from 100 sequences": ((factor * 100, 35, 50), lib.project),
    }[task]
    inputs, hidden = random.standard_normal((2, *shape), np.float32)
    if call is lib.project:
        inputs = inputs.reshape(-1, 50)[random.integers(WORDS // 10, size=shape[:2])]
    return lambda: call(inputs, hidden)


def measure(task: str, factor: int) -> str:
    with TemporaryDirectory() as folder, threadpool_limits(1):
        call = prepare(task, factor, Path(folder))
        started = time.perf_counter()
        call()
        seconds = time.perf_counter() - started
    unit = 1e9 if sys.platform == "darwin" else 1e6
    return f"{seconds:.1f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit:.1f} GB"


TASKS = (
    "load_corpus, plain file",
    "train, 70,000 tokens, by vocabulary",
    "assess, by sequences",
    "assess, 100 sequences, by length",
    "read_out, by sequences",
    "project by t-SNE, from 100 sequences",
)

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name in TASKS:
            cells = [pool.apply(measure, (name, factor)) for factor in (1, 10)]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
