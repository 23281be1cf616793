"""The commands on one model: ``train``, ``assess`` and ``advise``."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError, StoredFileError, check_integer
from .flags import (
    add_measures,
    add_settings,
    add_text,
    add_tolerances,
    chosen_config,
    chosen_corpus,
)

if TYPE_CHECKING:
    from ..corpus import Corpus
    from ..training.run import Run

_HISTORY = "history.csv"
_MOVED = "where the run's text is now, if it has moved"


def train_flags(parser: ArgumentParser) -> None:
    add_text(parser)
    add_settings(parser)
    add = parser.add_argument
    add("--threads", type=int, default=1, metavar="N", help="CPU threads (default: 1)")
    add("--out", type=Path, metavar="DIR", help="folder of the run (default: under runs/)")


def train(options: Namespace) -> None:
    """Train a tied language model."""
    from ..runs.estimates import check_fits, duration, training_seconds
    from ..runs.lookup import get_run, run_bytes
    from ..runs.names import RUN_FILE, CorpusFacts, former_name, step_file, stored_name
    from ..store import COMPUTED, Output, default_store, waiting_for
    from ..store.lookup import lock_in_cache
    from ..training.devices import check_device

    config = chosen_config(options)
    check_device(options.device)
    check_integer("threads", options.threads, 1)
    corpus = chosen_corpus(options)
    facts, name = CorpusFacts.of(corpus), stored_name(corpus, config)
    folder = options.out or Path("runs", name)
    names = name, former_name(corpus, config)
    stored = [known for known in names if default_store().find(step_file("weights", known))]
    same = name, *stored[:1]  # a run under its former name counts only if we will find it again
    if not stored:
        check_fits(facts, config)

    # The same command, given twice, waits for itself. Another run in this folder is refused.
    with (
        waiting_for(lock_in_cache(folder.resolve(), name), folder),
        Output(folder).claim(RUN_FILE, _HISTORY, wait=False) as out,
    ):
        if (folder / RUN_FILE).exists() and _name_of_run(folder / RUN_FILE) not in same:
            raise InputError(f"{folder / RUN_FILE} holds a different run. Choose another --out.")
        print(corpus, corpus.reading, sep="\n", flush=True)
        if not stored:
            time = duration(training_seconds(facts, config))
            print(
                f"Training takes about {time} on one core, and resumes if interrupted.", flush=True
            )
        run = get_run(corpus, config, threads=options.threads, device=options.device, progress=True)
        # The same tokens may have been trained on from another place; point at this one.
        run.record.update(name=name, corpus_origin=corpus.origin)
        out.write(RUN_FILE, run_bytes(run))
        out.write(_HISTORY, run.history.reset_index())
    origin = "trained now" if run.source == COMPUTED else run.source
    print(
        f"{config.cell} after {len(run.history)} epochs: validation perplexity "
        f"{run.valid_ppl:.1f}, test perplexity {run.test_ppl:.1f} ({origin})."
    )
    if len(run.history) == config.epochs:
        print("It stopped at the limit that --epochs sets, and may still have been improving.")
    print(folder.resolve())


def _name_of_run(file: Path) -> str | None:
    """The name that `train` gave to a run, or None if it did not write the file."""
    from ..store import read_arrays

    try:
        return read_arrays(file)[1].get("name")
    except StoredFileError:
        return None


def _add_measuring(parser: ArgumentParser, source: str, corpus: str) -> None:
    add = parser.add_argument
    add("source", help=source)
    add("--corpus", help=corpus)
    add("--cell", metavar="MODULE:CLASS", help="your own unit, if the run has one")
    about = "measure the old weights in a unit that was edited since"
    add("--allow-edited", action="store_true", help=about)
    add("--seed", type=int, default=0, metavar="N", help="seed of all sampling (default: 0)")
    add_tolerances(parser)


def _say(paragraph: object) -> None:
    print(paragraph, end="\n\n", flush=True)


def _run_and_corpus(options: Namespace) -> tuple["Run", "Corpus"]:
    from ..reports.sources import open_run

    run, corpus = open_run(options.source, options.cell, options.corpus, options.allow_edited)
    if corpus.reading:
        _say(corpus.reading)
    return run, corpus


def assess_flags(parser: ArgumentParser) -> None:
    source = "a trained run, hf:NAME for a Hugging Face model, or an .npz of 'inputs' and 'hidden'"
    _add_measuring(parser, source, f"the text for a Hugging Face model; or {_MOVED}")
    add = parser.add_argument
    add_measures(parser, "hulls")
    add("--column", metavar="NAME", help="of a table, if it is unclear which holds the text")
    add("--encoding", help="of a text, if the one that is detected is wrong")
    add("--time-major", action="store_true", help="the arrays have time as their first axis")
    for flag, about in (
        ("--max-context", "the longest context to try"),
        ("--positions", "places in the text to probe (default: as the model's size allows)"),
        ("--sequences", "hull indicators of the first N sequences (default: all)"),
        ("--max-window", "hull indicators of windows up to N (default: all)"),
    ):
        add(flag, type=int, metavar="N", help=about)
    add("--method", default="opentsne", help="opentsne (default), sklearn or pca")
    add("--out", type=Path, default="report", metavar="DIR", help="default: %(default)s")


def assess(options: Namespace) -> None:
    """Write a memory report on a run, a pretrained model or arrays."""
    from ..reports.assessing import Assessor
    from ..reports.report import FILES
    from ..reports.sources import PRETRAINED, open_pretrained, read_sequences_from
    from ..store import Output

    names = "max_context", "positions", "context_tolerance", "gradient_tolerance"
    probing = {name: getattr(options, name) for name in names}
    hulls = options.method, options.sequences, options.max_window
    assessor, path = (
        Assessor(options.measures, probing, options.seed, *hulls, _say),
        Path(options.source),
    )
    Output(options.out).check(*FILES)
    if options.source.startswith(PRETRAINED):
        name = options.source.removeprefix(PRETRAINED)
        opened = open_pretrained(name, options.corpus, options.encoding, options.column)
        report = assessor.of_pretrained(*opened, f"{name} on {Path(options.corpus).name}")
    elif not path.exists():
        raise InputError(f"{path} does not exist. Give a run's folder, an .npz file or hf:NAME.")
    elif path.is_dir() or path.suffix == ".safetensors":
        report = assessor.of_run(*_run_and_corpus(options), path)
    else:
        report = assessor.of_arrays(read_sequences_from(path, options.time_major), path.name)
    print(report.write(options.out).resolve())


def advise_flags(parser: ArgumentParser) -> None:
    _add_measuring(parser, "a trained run", _MOVED)


def advise(options: Namespace) -> None:
    """Say how much context a run uses, and how far its gradient reaches."""
    from ..measures import advice

    tolerances = options.context_tolerance, options.gradient_tolerance
    print(advice.advise(*_run_and_corpus(options), *tolerances, options.seed))
