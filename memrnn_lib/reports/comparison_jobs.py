"""Turns what a user names for a comparison into jobs. All that can be refused is refused here."""

import os
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from torch import nn

from ..arrays import Array
from ..corpus import Corpus, load_corpus, reload_corpus
from ..errors import InputError
from ..measures.battery import profile_seconds
from ..measures.profile import profile_of
from ..models.subjects import Subject
from ..models.wrapping import as_subject
from ..readers import printable
from ..runs.estimates import check_fits
from ..runs.grid import config_of_unit, grid, in_common, name_of_unit, seeds_from, split_units
from ..runs.jobs import TRAINING, Job, Step, Work, training_job, with_epochs
from ..runs.lookup import load_run
from ..runs.names import RUN_FILE, CorpusFacts, step_file, stored_name, unit_code
from ..runs.studies import PROFILE, NetworkId, network_in, profile_study, result_file, tables_record
from ..runs.tables import unigram_perplexity
from ..store import Record, Store, entry_name, read_arrays
from ..store.formats import arrays_digest
from ..training.config import BUILT_IN, TrainingConfig
from ..training.devices import torch_threads
from ..training.loop import make_optimizer, untrained
from ..training.run import Run, check_trained_on, weights_of
from ..training.states import state_size
from .memory_table import facts_of_run, store_for
from .sources import PRETRAINED, open_pretrained, open_run

_BYTES_PER_WEIGHT = 12  # with room for loading, and for the gradient's graph


def comparison_jobs(
    models: Any,
    corpus: Any,
    seeds: int,
    config: TrainingConfig,
    at_epochs: Sequence[int],
    sampling: Record,
    trusted: Sequence[str] = (),
    allow_edited: bool = False,
    reading: Mapping[str, Any] | None = None,
) -> list[Job]:
    """A job for each model and seed, whose ``facts`` name the ``model``. See `compare`.

    `sampling` holds arguments of `profile_of`, and `reading` those of `load_corpus`.
    """
    is_named = isinstance(corpus, str | os.PathLike)
    origin = {"source": os.fspath(corpus) if is_named else None, **(reading or {})}
    store = store_for(at_epochs)

    @cache
    def text() -> Corpus:
        if not is_named and not isinstance(corpus, Corpus):
            raise InputError("Name the text for these models to read, such as --corpus ptb.")
        return load_corpus(corpus, **(reading or {})) if is_named else corpus

    def jobs_of(model: Any) -> list[Job]:
        if isinstance(model, str) and model.startswith(PRETRAINED):
            where = corpus.origin if isinstance(corpus, Corpus) else origin
            return [_pretrained_job(model.removeprefix(PRETRAINED), where, sampling)]
        if _is_path(model):
            file, cell = _run_file(Path(model), trusted)
            if isinstance(corpus, Corpus):
                run, its_text = load_run(file, cell, allow_edited=allow_edited), corpus
            else:
                run, its_text = open_run(file, cell, origin["source"], allow_edited)
            return [_run_job(run, its_text, sampling, store, file, cell)]
        if isinstance(model, Run):
            where, seen = model.record["corpus_origin"], model.record["corpus_sha256"]
            its_text = reload_corpus(where, fingerprint=seen) if corpus is None else text()
            return [_run_job(model, its_text, sampling, store)]
        if isinstance(model, str | TrainingConfig):
            unit = config_of_unit(model, config) if isinstance(model, str) else model
            return _unit_jobs(unit, name_of_unit(unit, config), seeds, text(), sampling, at_epochs)
        if not isinstance(model, nn.Module | Subject):
            raise InputError(
                f"A {type(model).__name__} cannot be compared. Give a unit's name, a "
                "TrainingConfig, a run or its path, 'hf:NAME', or a model that `wrap` takes."
            )
        return [_module_job(model, text() if is_named or corpus is None else corpus, sampling)]

    if isinstance(models, str):
        models = [models] if _is_path(models) else split_units(models)
    elif callable(models) or not isinstance(models, Iterable):  # a Sequential is both
        models = [models]
    if isinstance(models, Mapping):
        jobs = []
        for name, group in models.items():
            members = group if isinstance(group, list | tuple) else [group]
            for seed, job in enumerate(job for model in members for job in jobs_of(model)):
                facts = {"seed": seed, **job.facts, "model": str(name), "recipe": None}
                jobs.append(replace(job, facts=facts))
    else:
        jobs = [job for model in models for job in jobs_of(model)]
    if not jobs:
        raise InputError("Name what to compare: units with --cell, or finished runs.")
    if at_epochs and not any(TRAINING in job.steps for job in jobs):
        raise InputError(
            "A finished model keeps no earlier epochs. To measure at epochs, name units with "
            "--cell, so that they are trained here."
        )
    return _told_apart(_with_runs_named(jobs, config))


def _is_path(model: object) -> bool:
    """A unit's name is one, even if a folder is called the same."""
    if isinstance(model, str):
        unit = model.partition("(")[0].strip()
        looks_like_one = "/" in unit or os.sep in unit or unit.endswith(".safetensors")
        return unit.lower() not in BUILT_IN and (looks_like_one or Path(model).exists())
    return isinstance(model, os.PathLike)


def _seconds(model: Any, tokens: Any, sampling: Record) -> Callable[[], float]:
    """A step's time, by a trial of this model with these options. Wrong ones are refused here."""
    return partial(float, profile_seconds(model, tokens, **sampling))


def _facts_of_text(text: Corpus) -> Record:
    facts = {"corpus": text.name, "token": text.noun, "text_id": text.fingerprint[:12]}
    return {**facts, "unigram_ppl": unigram_perplexity(text)}


def _facts_of_tokens(name: str, tokens: Array) -> Record:
    return {"corpus": name, "token": "token", "text_id": arrays_digest({"": tokens})[:12]}


def _name_for_now(label: str) -> str:
    return entry_name(label, {"once": uuid.uuid4().hex})


def _unit_jobs(
    unit: TrainingConfig,
    name: str,
    seeds: int,
    text: Corpus,
    sampling: Record,
    at_epochs: Sequence[int],
) -> list[Job]:
    check_fits(CorpusFacts.of(text), unit)
    model, study = untrained(len(text.vocabulary), unit).eval(), profile_study(sampling)
    seconds = _seconds(model, text.valid, sampling)
    make_optimizer(model, unit)  # which refuses a rate that its optimizer cannot take
    facts = _facts_of_text(text) | {
        "model": name,
        "recipe": replace(unit, seed=0),
        "parameters": sum(weight.numel() for weight in model.parameters()),
        "word_parameters": len(text.vocabulary) * (unit.width + 1),
        "state_size": state_size(model),
    }
    jobs = []
    for config in grid(unit, {"seed": seeds_from(unit, seeds)}):
        try:
            job = training_job(text, config, [study], may_diverge=True)
        except InputError:  # the unit has been built, so all that it lacks is a file
            stored = _name_for_now(config.cell)
            job = training_job(text, config, [study], stored, may_diverge=True, is_local=True)
        job = replace(job, name=f"{name} seed {config.seed}", facts=facts | {"seed": config.seed})
        job = with_epochs(job, study, at_epochs)
        timed = {k: replace(v, seconds=seconds) for k, v in job.steps.items() if k != TRAINING}
        jobs.append(replace(job, steps={**job.steps, **timed}))
    return jobs


def _measure(
    open_model: Callable[[], Any], tokens: Array, sampling: Record, about: Record, _: Work
) -> Record:
    with torch_threads(1):
        profile = profile_of(open_model(), tokens, to_store=True, **sampling)
    return tables_record(PROFILE.name, about, profile.to_tables())


def _run_file(path: Path, trusted: Sequence[str]) -> tuple[Path, str | None]:
    """A run's file, and the user's unit that it holds, if that is among those that they named."""
    file = path / RUN_FILE if path.is_dir() else path
    if not file.is_file():
        raise InputError(
            f"There is no trained run at {file}. Give a run's folder or hf:NAME, or name "
            "units to train with --cell."
        )
    held = read_arrays(file)[1].get("config", {}).get("cell", "")
    same_class = [cell for cell in trusted if cell.partition(":")[2] == held.partition(":")[2]]
    return file, held if held in trusted else next(iter(same_class), None)


def _model_in(file: str, content: bytes, cell: str | None, allow_edited: bool) -> Any:
    with TemporaryDirectory() as folder:  # a worker may not see the user's disk
        Path(folder, file).write_bytes(content)
        return load_run(Path(folder, file), cell, allow_edited=allow_edited).model


def _run_job(
    run: Run,
    text: Corpus,
    sampling: Record,
    store: Store,
    file: Path | None = None,
    cell: str | None = None,
) -> Job:
    """The profile of these very weights. It is shared with their recipe if the store has them."""
    check_trained_on(run, text)
    config, study, is_edited = run.config, profile_study(sampling), "edited_unit" in run.record
    network = NetworkId(arrays_digest(weights_of(run.model)), run.valid_ppl)
    facts = facts_of_run(run.record) | _facts_of_text(text) | {"recipe": replace(config, seed=0)}
    if is_edited:
        facts["note"] = "The old weights were measured in code that has changed since."

    label = f"{text.name} {config.cell} seed{config.seed}"
    is_known = config.cell in BUILT_IN or (cell == config.cell and not is_edited)
    recipe = stored_name(text, config) if is_known else ""
    weights = is_known and store.find(step_file("weights", recipe))
    if weights and network.matches(network_in(step_file("weights", recipe), store)):
        file, name = weights[0], result_file(study.file(recipe), recipe, network, store)
    elif file:
        code = unit_code(replace(config, cell=cell or config.cell))
        model = [network.weights_sha256, config.as_record(), code and code.name]
        name = study.file(entry_name(label, {"model": model, "text": text.fingerprint}))
    else:
        name = study.file(_name_for_now(label))

    def in_memory() -> Any:
        return run.model

    opened = (
        partial(_model_in, file.name, file.read_bytes(), cell, is_edited) if file else in_memory
    )
    make = partial(_measure, opened, text.valid, sampling, {"network": network._asdict()})
    step = Step(name, make, _seconds(run.model, text.valid, sampling))
    return Job(label, {study.name: step}, config, facts=facts, is_local=file is None)


def _model_job(
    stored: str, subject: Subject, opened: Any, tokens: Array, sampling: Record, **fields: Any
) -> Job:
    weights = sum(weight.numel() for weight in subject.module.parameters())
    make = partial(_measure, opened, tokens, sampling, {})
    step = Step(profile_study(sampling).file(stored), make, _seconds(subject, tokens, sampling))
    memory = _BYTES_PER_WEIGHT * weights
    return Job(stored.rpartition("-")[0], {PROFILE.name: step}, memory=memory, **fields)


def _module_job(model: Any, text: Any, sampling: Record) -> Job:
    """`text` is a corpus, or token ids."""
    subject = as_subject(model)
    if isinstance(text, Corpus):
        tokens, facts = subject.check_tokens(text.valid), _facts_of_text(text)
    else:
        tokens = subject.check_tokens(text)
        facts = _facts_of_tokens("the given tokens", tokens)
    facts["model"] = type(subject.module).__name__
    stored = _name_for_now(facts["model"])
    return _model_job(
        stored, subject, lambda: subject, tokens, sampling, facts=facts, is_local=True
    )


def _checkpoint_of(subject: Any) -> Record:
    weights = {key: w.contiguous().numpy() for key, w in subject.module.state_dict().items()}
    return {"weights": arrays_digest(weights), "config": subject.module.config.to_json_string()}


def _pretrained_model(name: str, checkpoint: Record) -> Any:
    from ..models.pretrained import load_pretrained

    subject = load_pretrained(name)[0]
    if _checkpoint_of(subject) != checkpoint:
        raise InputError(
            f"{PRETRAINED}{name} is not the checkpoint that this job was planned with: it was "
            "saved again since, or this worker has another copy. Give the command again."
        )
    return subject


def _pretrained_job(name: str, origin: Mapping[str, Any], sampling: Record) -> Job:
    source = origin.get("source")
    subject, tokens, _ = open_pretrained(name, source, origin.get("encoding"), origin.get("column"))
    tokens, checkpoint = subject.check_tokens(tokens), _checkpoint_of(subject)
    text = [arrays_digest({"": tokens}), subject.start_token]
    facts = _facts_of_tokens(printable(Path(str(source)).name), tokens)
    facts["model"] = printable(PRETRAINED + name)
    stored = entry_name(name, {**checkpoint, "text": text})
    opened = partial(_pretrained_model, name, checkpoint)
    return _model_job(stored, subject, opened, tokens, sampling, facts=facts)


def _with_runs_named(jobs: list[Job], usual: TrainingConfig) -> list[Job]:
    """A run is called by its unit, and by the settings and the text that others do not share."""
    runs = [job for job in jobs if job.facts.get("recipe")]
    unnamed = [job for job in runs if "model" not in job.facts]
    shared = in_common([job.config for job in runs]) if runs and runs == unnamed else usual
    has_texts = len({job.facts["corpus"] for job in runs}) > 1
    for job in unnamed:
        text = f" on {job.facts['corpus']}" if has_texts else ""
        job.facts["model"] = name_of_unit(job.config, shared) + text
    return jobs


def _told_apart(jobs: list[Job]) -> list[Job]:
    """Only the seeds of one recipe on one text share a name. What is named twice counts once."""
    once = {(job.facts["model"], *job.result_files.values()): job for job in jobs}
    seen: Counter[Any] = Counter()
    namesakes: dict[str, dict[Any, int]] = {}
    for job in once.values():
        name, recipe = job.facts["model"], (repr(job.facts.get("recipe")), job.facts["text_id"])
        copy = name, recipe, job.facts.get("seed")
        seen[copy] += 1
        numbers = namesakes.setdefault(name, {})
        number = numbers.setdefault((recipe, seen[copy]), len(numbers) + 1)
        if number > 1:
            job.facts["model"] = f"{name} #{number}"
    return list(once.values())
