"""``compare`` and ``recall``."""

from argparse import Namespace
from pathlib import Path

from ..errors import InputError
from ..reports import comparison
from ..reports import recall as recalling
from ..reports.entries import Request
from ..reports.sources import PRETRAINED
from ..runs.machines import Machines, listing
from ..runs.spelling import split_units
from ..store import Output, default_store
from .arguments.comparing import RECALL_SETTINGS
from .arguments.settings import READING
from .settings import config_of


def compare(options: Namespace) -> int:
    units, config = split_units(",".join(options.cells)), config_of(options)
    if options.runs and (config.changes() or any(":" not in unit for unit in units)):
        raise InputError(
            "Give either finished runs, or units and settings to train with. Beside runs, --cell "
            "only names the units of your own that they hold."
        )
    runs = [name if name.startswith(PRETRAINED) else Path(name) for name in options.runs]
    tolerances = comparison.checked_tolerances(
        options.context_tolerance, options.gradient_tolerance
    )
    machines = Machines.of(options.jobs, options.scheduler, options.device, isolated=False)
    out = Output(options.out)
    out.check(*comparison.COMPARE_FILES)
    request = Request(
        options.corpus or (None if runs else "ptb"), options.seeds, config, options.at_epochs,
        options.positions, options.max_context, units, options.allow_edited,
        {name: getattr(options, name) for name in READING},
    )  # fmt: skip
    entries = request.entries(runs or units)
    if not runs:
        print(request.text, request.text.reading, sep="\n", flush=True)
    if options.list:
        print(listing([entry.job for entry in entries], default_store(), machines))
        return 0
    with out.claim(*comparison.COMPARE_FILES, wait=False):
        result = comparison.compared(entries, request.at_epochs, tolerances, machines)
        folder = result.write(options.out).resolve()
    print("", result, "", *(folder / name for name in comparison.COMPARE_FILES), sep="\n")
    return int(result.has_failures)


def recall(options: Namespace) -> None:
    settings = {name: getattr(options, name) for name in (*RECALL_SETTINGS, "mixed_gaps")}
    machines = Machines.of(options.jobs, options.scheduler, options.device, isolated=False)
    grid = ",".join(options.cells), options.pairs, options.gap, options.seeds
    jobs = recalling.recall_jobs(*grid, recalling.shared_settings(settings))
    if options.list:
        print(listing(jobs, default_store(), machines))
        return
    with Output(options.out).claim(*recalling.RECALL_FILES, wait=False):
        result = recalling.recall(
            *grid, workers=machines.workers, scheduler=options.scheduler, device=options.device,
            **settings,
        )  # fmt: skip
        folder = result.write(options.out).resolve()
    print("", result, "", *(folder / name for name in recalling.RECALL_FILES), sep="\n")
