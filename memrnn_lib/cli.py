"""The ``memrnn`` command's arguments. What each command does is in ``commands``."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, NoReturn

from .errors import MemrnnError, nearest_choice


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation would stop working when a later release adds a similar flag.
        super().__init__(allow_abbrev=False, **options)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        parsed, unknown = super().parse_known_args(args, namespace)
        if unknown:
            flags = [flag for action in self._actions for flag in action.option_strings]
            self.error(f"{unknown[0]!r} is not an option. {nearest_choice(unknown[0], flags)}")
        return parsed, unknown

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\nSee '{self.prog} --help'.\n")


def _add_building(parser: argparse.ArgumentParser, out: str) -> None:
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", help=f"where to build (default: {out})")
    pair: dict[str, Any] = {"nargs": 2, "action": "append", "default": []}
    add("-p", "--parameter", metavar=("NAME", "VALUE"), help="set a parameter", **pair)
    add("-g", "--grid", metavar=("NAME", "VALUES"), help="build once for each of a,b,c", **pair)
    add("-f", "--file", type=Path, metavar="YAML", help="parameters, and a 'grid:', from a file")
    add("--results", type=Path, metavar="DIR", help="use the results of 'memrnn reproduce' in DIR")


def _add_training(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--corpus",
        default="ptb",
        help="ptb (default), wikitext-2, a folder of splits, or a text file",
    )
    add("--cell", default="lstm", help="vrnn, lstm (default), gru or module:Class")
    add("--bptt", type=int, metavar="N", help="steps of backpropagation (default: 35)")
    add("--epochs", type=int, metavar="N", help="most epochs (default: 20)")
    add("--seed", type=int, metavar="N", help="seed of the initial weights (default: 0)")
    add("--lr", type=float, metavar="RATE", help="first learning rate (default: 20)")
    add("--batch-size", type=int, metavar="N", help="streams of text (default: 20)")
    add("--width", type=int, metavar="N", help="size of word vectors and states (default: 50)")
    add("--max-vocabulary", type=int, metavar="N", help="keep the N commonest words")
    add("--encoding", help="of a text that is neither UTF-8 nor UTF-16")
    add("--threads", type=int, default=1, metavar="N", help="CPU threads (default: 1)")
    add("--device", default="cpu", help="cpu (default) or cuda")
    add("--out", type=Path, metavar="DIR", help="folder of the run (default: under runs/)")


def _add_measuring(parser: argparse.ArgumentParser, what: str) -> None:
    add = parser.add_argument
    add("source", type=Path, help=what)
    add("--corpus", help="where the run's text is now, if it has moved")
    add("--cell", metavar="MODULE:CLASS", help="your own unit, if the run has one")
    add("--seed", type=int, default=0, metavar="N", help="seed of all sampling (default: 0)")
    share: dict[str, Any] = {"type": float, "metavar": "SHARE"}
    add(
        "--context-tolerance",
        default=0.05,
        help="accepted rise in perplexity (default: 0.05)",
        **share,
    )
    add(
        "--gradient-tolerance",
        default=0.1,
        help="share of gradient to give up (default: 0.1)",
        **share,
    )


def _add_reproducing(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--only",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="experiments, jobs or patterns",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="runs at once (default: all cores)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on a Dask cluster")
    add("--list", action="store_true", help="list the jobs and their times, then stop")
    add("--missing", action="store_true", help="make only what is not shipped, into the cache")
    add("--out", type=Path, metavar="DIR", help="for the results (default: in the cache)")
    add("--export", type=Path, metavar="DIR", help="also copy what is worth shipping to DIR")
    add("--plan", type=Path, metavar="YAML", help="your own plan in place of the book's")
    add("--device", default="cpu", help="cpu (default) or cuda")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="memrnn", description="Measure what a recurrent network remembers.")
    top.add_argument("--version", action="version", version=metadata.version("memrnn"))
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, about: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=about, description=about)

    _add_building(command("book", "build the whole book"), "_build")
    chapter = command("chapter", "run one chapter, to a notebook and HTML")
    chapter.add_argument("name", help="such as scrr, 5 or 05_scrr")
    _add_building(chapter, "_build/chapters/NAME")
    command("chapters", "list the chapters and their parameters")
    students = command("students", "export the notebooks without their solutions")
    students.add_argument("--out", type=Path, default=Path("student-notebooks"), metavar="DIR")
    _add_training(command("train", "train a tied language model"))
    assess = command("assess", "write a memory report on a run or on arrays")
    _add_measuring(assess, "a trained run, or an .npz of 'inputs' and 'hidden'")
    assess.add_argument(
        "--sequences", type=int, metavar="N", help="project the first N (default: all)"
    )
    assess.add_argument("--method", default="opentsne", help="opentsne (default), sklearn or pca")
    assess.add_argument(
        "--out", type=Path, default=Path("report"), metavar="DIR", help="default: report"
    )
    _add_measuring(command("advise", "say which context and BPTT a run calls for"), "a trained run")
    _add_reproducing(command("reproduce", "make the recorded results again, from nothing"))
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file's name may hold characters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parser().parse_args(arguments)
    group = {"train": "models", "assess": "models", "advise": "models", "reproduce": "plans"}
    try:
        # Imported late, so that --help and a mistyped flag answer at once.
        module = import_module(f".commands.{group.get(options.command, 'books')}", __package__)
        return getattr(module, options.command)(options) or 0
    except (MemrnnError, OSError) as error:
        print(f"memrnn: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(
            "memrnn: interrupted. The same command goes on from what was stored.", file=sys.stderr
        )
        return 130
