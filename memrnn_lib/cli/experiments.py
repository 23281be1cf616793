"""The commands that run a grid of jobs: ``sweep``, ``compare``, ``recall`` and ``reproduce``."""

import math
import shlex
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..limits import SWEEP_LENGTHS, SWEEP_SEEDS, SWEEP_TOLERANCE
from ..training.config import RecallConfig, TrainingConfig
from . import flags

_UNITS = f"any of {flags.SETTINGS['cell']}; settings of its own go in brackets: 'gru,delta(size=7)'"
_RECALL_SETTINGS = {
    "seed": "the first seed",
    "steps": "updates by Adam",
    "lr": "learning rate",
    "batch_size": "new episodes in each update",
    "width": "size of token vectors and outputs",
    "keys": "how many different keys there are",
    "values": "how many different values there are",
}


def _whole_numbers(text: str) -> list[int]:
    try:
        return [int(name) for name in text.replace(",", " ").split()]
    except ValueError:
        raise ArgumentTypeError(f"give whole numbers, like 5,15,35, not {text!r}") from None


def _add_seeds(parser: ArgumentParser) -> None:
    about = f"how many, counting up from --seed (default: {SWEEP_SEEDS})"
    parser.add_argument("--seeds", type=int, default=SWEEP_SEEDS, metavar="N", help=about)


def _add_runner(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="runs at once (default: all cores)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on a Dask cluster")
    parser.add_argument("--list", action="store_true", help="list the jobs and times, then stop")


def _machines(options: Namespace, isolated: bool = False) -> Any:
    from ..runs.runner import Machines
    from ..store import cores

    workers = cores() if options.jobs is None else options.jobs
    return Machines(workers, options.scheduler, options.device, isolated)


def _list_or_run(
    options: Namespace,
    jobs: Sequence[Any],
    files: Sequence[str],
    run: Callable[..., Any],
    say: Callable[[Any], str] = str,
) -> Any:
    """List the jobs; or `run` them, and write and print the result, which is also returned."""
    from ..reports.memory_table import store_for
    from ..runs.runner import listing
    from ..store import Output

    machines, out = _machines(options), Output(options.out)
    if options.list:
        print(listing(jobs, store_for(getattr(options, "at_epochs", ())), machines))
        return None
    with out.claim(*files, wait=False):
        result = run(jobs, machines=machines)
        folder = result.write(options.out).resolve()
    print("", say(result), "", *(folder / name for name in files), sep="\n")
    return result


def sweep_flags(parser: ArgumentParser) -> None:
    flags.add_text(parser)
    add, lengths = parser.add_argument, ",".join(map(str, SWEEP_LENGTHS))
    about = f"{_UNITS} (default: {TrainingConfig.cell})"
    add("--cell", dest="cells", action="append", metavar="A,B", help=about)
    about = "the lengths; each is compared with the longest (default: %(default)s)"
    add("--bptt", dest="lengths", type=_whole_numbers, default=lengths, metavar="K,L", help=about)
    _add_seeds(parser)
    about = "accepted rise in perplexity (default: %(default)s)"
    add("--tolerance", type=float, default=SWEEP_TOLERANCE, metavar="SHARE", help=about)
    about = "give shorter lengths larger batches, so that only the length differs (default: on)"
    add("--equal-tokens", action=BooleanOptionalAction, default=True, help=about)
    flags.add_settings(parser, "cell", "bptt")
    _add_runner(parser)
    add("--out", type=Path, default="sweep", metavar="DIR", help="default: %(default)s")


def sweep(options: Namespace) -> None:
    """Train at several BPTT lengths, and find the shortest that will do."""
    from ..reports.sweep import SWEEP_FILES, check_tolerance, run_sweep, sweep_jobs

    config, tolerance = flags.chosen_config(options), check_tolerance(options.tolerance)
    corpus = flags.chosen_corpus(options)
    print(corpus, corpus.reading, sep="\n", flush=True)
    grid = options.lengths, options.cells, options.seeds
    jobs = sweep_jobs(corpus, *grid, config, options.equal_tokens)
    _list_or_run(
        options, jobs, SWEEP_FILES, partial(run_sweep, tolerance=tolerance), _sweep_in_full
    )


def _sweep_in_full(result: Any) -> str:
    percent = dict.fromkeys(("rise", "low", "high"), "{:+.1%}".format)
    costs = result.costs.copy()
    costs.loc[costs.bptt == result.longest, list(percent)] = math.nan
    formats = {"valid_ppl": "{:.2f}".format, **percent}
    table = costs.to_string(index=False, formatters=formats, na_rep="")
    baseline = f"Word counts alone, with no memory, give a perplexity of {result.unigram_ppl:.2f}."
    return f"{table}\n{baseline}\n\n{result}"


def compare_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="*", metavar="RUN", help="finished runs, or hf:NAME, in place of units")
    about = f"units to train: {_UNITS}. With finished runs: your own units, which they may import"
    add("--cell", dest="cells", action="append", default=[], metavar="A,B", help=about)
    flags.add_text(parser)
    _add_seeds(parser)
    parser.set_defaults(corpus=None, seeds=None)  # finished runs have their own
    about = "also measure after these epochs; 0 is the untrained network"
    add("--at-epochs", type=_whole_numbers, default=[], metavar="M,N", help=about)
    flags.add_settings(parser, "cell")
    flags.add_measures(parser)
    add("--positions", type=int, metavar="N", help="places in the text to probe; fewer are quicker")
    add("--max-context", type=int, metavar="N", help="the longest context to try")
    flags.add_tolerances(parser)
    add("--allow-edited", action="store_true", help="measure old weights in a unit edited since")
    _add_runner(parser)
    add("--out", type=Path, default="comparison", metavar="DIR", help="default: %(default)s")


def compare(options: Namespace) -> int:
    """Say which model remembers more, beyond the luck of the seed."""
    from ..reports import comparison
    from ..reports.comparison_jobs import comparison_jobs
    from ..reports.sources import PRETRAINED
    from ..runs.grid import split_units

    units, config = split_units(options.cells), flags.chosen_config(options)
    if options.runs and (config.changes() or any(":" not in unit for unit in units)):
        raise InputError(
            "Give either finished runs, or units and settings to train with. Beside runs, --cell "
            "only names the units of your own that they hold."
        )
    unused = {"--seeds": options.seeds is not None, "--tokens": options.tokens != "words"}
    unused["--max-vocabulary"] = options.max_vocabulary is not None
    if options.runs and (given := [flag for flag, is_given in unused.items() if is_given]):
        raise InputError(f"{given[0]} is for units that are trained here, not for finished runs.")
    runs = [name if name.startswith(PRETRAINED) else Path(name) for name in options.runs]
    tolerances = comparison.checked_tolerances(
        options.context_tolerance, options.gradient_tolerance
    )
    at_epochs = comparison.checked_epochs(options.at_epochs)
    sampling = comparison.checked_sampling(options.measures, options.positions, options.max_context)
    corpus = options.corpus
    if not runs:
        options.corpus = options.corpus or "ptb"
        corpus = flags.chosen_corpus(options)
        print(corpus, corpus.reading, sep="\n", flush=True)
    reading = {name: getattr(options, name) for name in flags.READING}
    seeds = SWEEP_SEEDS if options.seeds is None else options.seeds
    recipe = corpus, seeds, config, at_epochs, sampling
    jobs = comparison_jobs(runs or units, *recipe, units, options.allow_edited, reading)
    run = partial(comparison.run_comparison, at_epochs=at_epochs, tolerances=tolerances)
    result = _list_or_run(options, jobs, comparison.COMPARE_FILES, run)
    return int(result is not None and result.has_failures)


def recall_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--cell", dest="cells", action="append", required=True, metavar="A,B", help=_UNITS)
    about = "pairs, copy, parity or your own module:function (default: %(default)s)"
    add("--task", default="pairs", help=about)
    about = "lengths to train at (default: 20; for pairs, see --pairs)"
    add("--length", type=_whole_numbers, metavar="M,N", help=about)
    add("--test-length", type=int, metavar="N", help="also test at this length")
    about = "key-value pairs in an episode, which are its length (default: 2,4,8,16)"
    add("--pairs", type=_whole_numbers, metavar="M,N", help=about)
    about = "blank tokens before the questions (default: %(default)s)"
    add("--gap", type=_whole_numbers, default="0", metavar="M,N", help=about)
    _add_seeds(parser)
    flags.add_fields(parser, RecallConfig, _RECALL_SETTINGS)
    add("--mixed-gaps", action="store_true", help="train on every gap up to the one that is tested")
    flags.add_device(parser)
    _add_runner(parser)
    add("--out", type=Path, default="recall", metavar="DIR", help="default: %(default)s")


def recall(options: Namespace) -> None:
    """Train units on a task of memory, ours or your own, and compare them."""
    from ..reports.recall import RECALL_FILES, recall_jobs, run_recall

    names = (*_RECALL_SETTINGS, "mixed_gaps", "task", "test_length")
    axes = options.pairs, options.gap, options.seeds, options.length
    jobs, shared = recall_jobs(options.cells, *axes, {k: getattr(options, k) for k in names})
    _list_or_run(options, jobs, RECALL_FILES, partial(run_recall, shared=shared))


def reproduce_flags(parser: ArgumentParser) -> None:
    add, about = parser.add_argument, "experiments, jobs or patterns, between commas or spaces"
    add("--only", nargs="+", action="extend", default=[], metavar="A,B", help=about)
    _add_runner(parser)
    add("--missing", action="store_true", help="make only what is not shipped, into the cache")
    add("--out", type=Path, metavar="DIR", help="for the results (default: in the cache)")
    add("--export", type=Path, metavar="DIR", help="also copy what is worth shipping to DIR")
    add("--plan", type=Path, metavar="YAML", help="your own plan in place of the book's")
    flags.add_device(parser)


def reproduce(options: Namespace) -> int:
    """Make the recorded results again, from nothing."""
    from ..book.experiments import reproduction
    from ..book.experiments.plan import PLAN, load_jobs
    from ..runs.runner import listing, work_through
    from ..store import Output, Store, cache_dir, recorded_dir

    plan = options.plan or PLAN
    planned = load_jobs(path=plan, optional=True)
    only = [name.strip() for given in options.only for name in given.split(",") if name.strip()]
    jobs = [job for job in load_jobs(only, plan) if not job.is_retired]
    usual = cache_dir() if options.missing else cache_dir() / "reproduced"
    store = Store(Path(options.out or usual).resolve(), recorded_dir() if options.missing else None)
    machines = _machines(options, isolated=True)
    reproduction.keep_context_curves(jobs, store)
    if options.list:
        print(listing(jobs, store, machines))
        return 0

    for folder in filter(None, [store.cache, options.export]):
        Output(folder).check()  # that its list of our files can be read
    print(listing(jobs, store), flush=True)
    failures = work_through(jobs, store, machines)
    reproduction.write_summaries(planned, store)
    if options.export:
        reproduction.export(planned, store, options.export.resolve())
    table = reproduction.against_shipped(jobs, Store(store.cache), Store(recorded_dir()))
    if len(table):
        print(table.to_string(index=False, float_format="{:.4f}".format))
    print(f"{table.matches.sum()} of {len(table)} quantities that have a shipped record match it.")
    for job, failure in failures:
        print(f"{job.name} failed: {failure}")
    print(f"Results: {store.cache}")
    if not options.plan:
        where = "" if store.cache == cache_dir() else f" --results {shlex.quote(str(store.cache))}"
        print(f"To build the book from them: memrnn book{where}")
    return 1 if failures or not table.matches.all() else 0
