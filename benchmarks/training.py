"""A whole training step: the tuned model against plain torch and torch's chunked loss."""

from collections.abc import Callable

import torch
from timing import median_seconds
from torch.nn import functional

from memrnn_lib.config import CELLS
from memrnn_lib.downloads import STANDARD
from memrnn_lib.model import TiedModel
from memrnn_lib.training import torch_threads, training_step


class ChunkedModel(TiedModel):
    def loss(self, hidden: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        return functional.linear_cross_entropy(
            hidden.flatten(0, 1),
            self.embedding.weight,
            targets.flatten(),
            linear_bias=self.bias,
            options=torch.nn.LinearCrossEntropyOptions(),
        )


def stepper(kind: type[TiedModel], words: int, cell: str, tuned: bool) -> Callable[[], object]:
    """The time does not depend on which words come, so no corpus is needed."""
    torch.manual_seed(0)
    model, tokens = kind(words, cell), torch.randint(words, (36, 20))
    model.tuned = tuned
    return lambda: training_step(model, (tokens[:-1], tokens[1:]), None, lr=1.0, clip=0.25)


print("| Vocabulary | Unit | Threads | Plain, ms | Chunked, ms | Tuned, ms | Plain / tuned |")
for corpus in STANDARD.values():
    for threads, cell in [(1, cell) for cell in CELLS] + [(2, "lstm")]:
        rivals = {
            "plain": stepper(TiedModel, corpus.words, cell, tuned=False),
            "chunked": stepper(ChunkedModel, corpus.words, cell, tuned=False),
            "tuned": stepper(TiedModel, corpus.words, cell, tuned=True),
        }
        with torch_threads(threads):
            seconds = median_seconds(rivals, rounds=5, calls=3)
        times = " | ".join(f"{1000 * value:.1f}" for value in seconds.values())
        ratio = seconds["plain"] / seconds["tuned"]
        print(
            f"| {corpus.title} | {cell.upper()} | {threads} | {times} | {ratio:.1f}× |", flush=True
        )
