"""The report on a stored run, a pretrained model or arrays. Each answer is told as it comes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from ..arrays import DIFFERENT_WIDTHS, check_sizes
from ..corpus import Corpus
from ..errors import InputError, check_choice, check_integer
from ..geometry import METHODS, Assessment, controls, project
from ..limits import MAX_SEED
from ..measures.battery import profile_seconds
from ..measures.defaults import MEASURES
from ..measures.profile import MemoryProfile, profile_of, profile_of_arrays
from ..readers import printable
from ..runs.estimates import WORTH_SAYING, duration, projection_seconds
from ..runs.tables import unigram_perplexity
from ..sequences import Sequences, as_sequences
from ..store import Record
from ..training.run import Run
from .memory_table import has_not_learnt
from .report import Report

HULLS = "hulls"


@dataclass
class Assessor:
    """The settings of ``memrnn assess``. `probing` holds arguments of `measure`."""

    measures: Sequence[str] | None
    probing: dict[str, Any]
    seed: int
    method: str
    sequences: int | None
    max_window: int | None
    tell: Callable[[object], None]

    def __post_init__(self) -> None:
        self.method = check_choice("--method", self.method, METHODS)
        check_integer("--seed", self.seed, 0, MAX_SEED)
        for flag, value, least in (
            ("--sequences", self.sequences, 2),
            ("--max-window", self.max_window, 1),
            ("--max-context", self.probing["max_context"], 1),
            ("--positions", self.probing["positions"], 2),
        ):
            if value is not None:
                check_integer(flag, value, least)
        self.asked = [check_choice("A measure", m, (*MEASURES, HULLS)) for m in self.measures or ()]
        self._told: set[str] = set()

    def _tell_news(self, report: Report) -> Report:
        for paragraph in report.paragraphs():
            if paragraph not in self._told:
                self._told.add(paragraph)
                self.tell(paragraph)
        return report

    def _of_model(
        self, model: Any, tokens: Any, name_of: Callable[[int], str], about: Record, **fields: Any
    ) -> Report:
        """`name_of` gives a token's text. `about` and `fields` are as in `Report.of`."""
        about = {**about, "tokens": len(tokens), "seed": self.seed}

        def told(profile: MemoryProfile) -> Report:
            needy = profile.tables.get("price_tokens", {}).get("token", ())
            names = {token: repr(name_of(token))[1:-1] for token in needy}  # a line break is \n
            return self._tell_news(Report.of(profile, about=about, token_names=names, **fields))

        if not (measures := [name for name in self.asked or MEASURES if name != HULLS]):
            return told(MemoryProfile({}, parameters=sum(map(torch.numel, model.parameters()))))
        options = {**self.probing, "measures": measures, "seed": self.seed}
        if (seconds := profile_seconds(model, tokens, **options)) > WORTH_SAYING:
            self.tell(f"This takes about {duration(seconds)}. Fewer --measures are quicker.")
        return told(profile_of(model, tokens, on_measure=lambda _, so_far: told(so_far), **options))

    def _with_hulls(self, report: Report, find: Callable[[], Assessment]) -> Report:
        try:
            report.hulls = find()
            report.tables["indicators"] = report.hulls.table
        except InputError as error:
            report.why_no_hulls = str(error)
        self.tell(report.say("hulls"))
        return report

    def _warn_of_projection(self, points: int) -> None:
        if self.method != "pca" and (seconds := projection_seconds(points)) > WORTH_SAYING:
            self.tell(
                f"The hull indicators need a new t-SNE of {points:,} states, which takes about "
                f"{duration(seconds)}. Fewer --sequences, or --method pca, is quicker."
            )

    def _windows(self, longest: int) -> range:
        return range(1, min(self.max_window or longest, longest) + 1)

    def _hulls_of_run(self, run: Run, corpus: Corpus) -> Assessment:
        from ..runs.projections import get_projection, has_projection
        from ..training.states import collect_states

        states = collect_states(run, corpus.valid, sequences=self.sequences)
        if self.method != "opentsne" or not has_projection(run, corpus, self.sequences, self.seed):
            self._warn_of_projection(states.tokens.size)
        if self.method == "opentsne":
            plane = get_projection(run, corpus, sequences=self.sequences, seed=self.seed)
        else:
            plane = project(states.inputs, states.hidden, method=self.method, seed=self.seed)
        sample, windows = (
            as_sequences(plane.inputs, plane.hidden),
            self._windows(len(states.tokens.T)),
        )
        return controls.assess_sequences(sample, self.seed, windows)

    def of_run(self, run: Run, corpus: Corpus, path: Path) -> Report:
        perplexities = run.valid_ppl, unigram_perplexity(corpus)
        report = self._of_model(
            run.model,
            corpus.valid,
            corpus.vocabulary.__getitem__,
            {"run": run, "path": printable(str(path))},
            title=printable(f"{run.config.cell} on {corpus.name}"),
            noun=corpus.noun,
            unlearnt=perplexities if has_not_learnt(*perplexities) else None,
            projected_by=self.method,
        )
        if "edited_unit" in run.record:
            report.cautions.append(report.say("edited_unit"))
        self._tell_news(report)
        if self.asked and HULLS not in self.asked:
            return report
        return self._with_hulls(report, lambda: self._hulls_of_run(run, corpus))

    def of_pretrained(self, model: Any, tokens: Any, tokenizer: Any, title: str) -> Report:
        if HULLS in self.asked:
            raise InputError(
                "A pretrained model gets no hulls. Nothing holds its states near its word vectors, "
                "even if its weights are tied, so their overlap would say nothing of its memory."
            )
        return self._of_model(model, tokens, tokenizer.decode, {}, title=printable(title))

    def _hulls_of_arrays(self, whole: Sequences) -> Assessment:
        if whole.doubts():
            raise InputError("The layout of the arrays is in doubt: see the caution above.")
        sample = whole.first(self.sequences)
        (count, _, width), units = sample.inputs.shape, sample.hidden.shape[2]
        if width != units:
            raise InputError(DIFFERENT_WIDTHS.format(inputs=width, hidden=units))
        check_sizes("inputs", sample.inputs.shape)
        if count < 2:
            raise InputError("Their chance level needs at least 2 sequences.")
        windows = self._windows(controls.longest_window(sample.lengths))
        if width > 2:
            self._warn_of_projection(int(sample.lengths.sum()))
        if (seconds := controls.hull_seconds(sample.lengths, windows[-1])) > WORTH_SAYING:
            self.tell(
                f"The hulls of every window up to {windows[-1]:,} in {count:,} sequences take "
                f"about {duration(seconds)}. --max-window 35, or fewer --sequences, is quicker."
            )
        return controls.assess_sequences(sample, self.seed, windows, self.method)

    def of_arrays(self, sample: Sequences, title: str) -> Report:
        """Without the model, only the capacity can be measured; and the hulls, on request."""
        asked = self.asked or ["capacity", *[HULLS] * bool(self.sequences or self.max_window)]
        if others := [name for name in asked if name not in ("capacity", HULLS)]:
            raise InputError(
                f"The {others[0]} needs the model. Arrays take --measures capacity,hulls."
            )
        report = Report.of(
            profile_of_arrays(sample)
            if "capacity" in asked
            else MemoryProfile({}, sample.doubts()),
            printable(title),
            {"sample": sample},
            noun="step",
            has_verdict=not sample.doubts(),
            projected_by=self.method if sample.inputs.shape[2] > 2 else "",
        )
        self._tell_news(report)
        if HULLS in asked and self._with_hulls(report, lambda: self._hulls_of_arrays(sample)).hulls:
            report.cautions.append(report.say("needs_tying"))
        return self._tell_news(report)
