from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from ...measures.defaults import CONTEXT_TOLERANCE, GRADIENT_TOLERANCE
from ...training.config import RecallConfig
from .settings import SETTINGS, add_runner, add_settings, add_text
from .sweeping import add_seeds, whole_numbers

_UNITS = f"any of {SETTINGS['cell']}; settings of its own go in brackets: 'gru,delta(size=7)'"
RECALL_SETTINGS = {
    "seed": "the first seed",
    "steps": "updates by Adam",
    "lr": "learning rate",
    "batch_size": "new episodes in each update",
    "width": "size of token vectors and outputs",
    "keys": "how many different keys there are",
    "values": "how many different values there are",
}


def _add_compare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="*", metavar="RUN", help="finished runs, or hf:NAME, in place of units")
    about = f"units to train: {_UNITS}. With finished runs: your own units, which they may import"
    add("--cell", dest="cells", action="append", default=[], metavar="A,B", help=about)
    add_text(parser)
    parser.set_defaults(corpus=None)  # finished runs know their own
    add_seeds(parser)
    about = "also measure after these epochs; 0 is the untrained network"
    add("--at-epochs", type=whole_numbers, default=[], metavar="M,N", help=about)
    add_settings(parser, "cell")
    add("--positions", type=int, metavar="N", help="places in the text to probe; fewer are quicker")
    add("--max-context", type=int, metavar="N", help="the longest context to try")
    for flag, usual, about in (
        ("--context-tolerance", CONTEXT_TOLERANCE, "accepted rise in perplexity"),
        ("--gradient-tolerance", GRADIENT_TOLERANCE, "share of the gradient beyond its reach"),
    ):
        add(flag, type=float, default=usual, metavar="SHARE", help=f"{about} (default: {usual})")
    add("--allow-edited", action="store_true", help="measure old weights in a unit edited since")
    add_runner(parser)
    add("--out", type=Path, default="comparison", metavar="DIR", help="default: %(default)s")


def _add_recall(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--cell", dest="cells", action="append", required=True, metavar="A,B", help=_UNITS)
    for flag, usual, about in (
        ("--pairs", "2,4,8,16", "key-value pairs in an episode"),
        ("--gap", "0", "blank tokens before the questions"),
    ):
        about += f" (default: {usual})"
        add(flag, type=whole_numbers, default=usual, metavar="M,N", help=about)
    add_seeds(parser)
    for name, about in RECALL_SETTINGS.items():
        default = getattr(RecallConfig, name)
        about += f" (default: {default})"
        add(f"--{name.replace('_', '-')}", type=type(default), default=default, help=about)
    add("--mixed-gaps", action="store_true", help="train on every gap up to the one that is tested")
    add("--device", default="cpu", help="cpu (default) or cuda")
    add_runner(parser)
    add("--out", type=Path, default="recall", metavar="DIR", help="default: %(default)s")


def declare(command: Callable[[str, str], ArgumentParser]) -> None:
    _add_compare(command("compare", "say which model remembers more, beyond the luck of the seed"))
    _add_recall(command("recall", "train units to fetch a key's value, and plot how many they can"))
