"""Measures what a recurrent network remembers, after Zhang, Li, Hua and Song (2020).

The names in ``__all__`` are the public interface. The modules behind them may change. They
are imported on first use, so that the geometry can be used without loading torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .advice import Advice, advise
    from .config import TrainingConfig
    from .controls import Assessment, assess
    from .corpus import Corpus, load_corpus
    from .errors import MemrnnError
    from .geometry import central_idea, hull_distance, meaning, nearest_words
    from .indicators import memory_indicators, plateau
    from .probes import context_use, gradient_decay
    from .projection import project
    from .readout import read_out
    from .runs import get_run, load_run
    from .states import collect_states
    from .stored_projection import get_projection
    from .training import Run, train
    from .unprojected import exact_indicators

__all__ = [
    "Advice",
    "Assessment",
    "Corpus",
    "MemrnnError",
    "Run",
    "TrainingConfig",
    "advise",
    "assess",
    "central_idea",
    "collect_states",
    "context_use",
    "exact_indicators",
    "get_projection",
    "get_run",
    "gradient_decay",
    "hull_distance",
    "load_corpus",
    "load_run",
    "meaning",
    "memory_indicators",
    "nearest_words",
    "plateau",
    "project",
    "read_out",
    "train",
]

# In the order in which data flows, so the first module that has a name is the lightest.
_MODULES = (
    *("errors", "config", "corpus", "indicators", "geometry", "projection", "controls"),
    *("readout", "unprojected", "training", "runs", "states", "stored_projection"),
    *("probes", "advice"),
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in _MODULES:
            if hasattr(found := import_module(f".{module}", __name__), name):
                return getattr(found, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
