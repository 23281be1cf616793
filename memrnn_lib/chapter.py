"""What a notebook calls to check its parameters, fetch a network, and show what it found."""

import ast
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from . import plots
from .config import TrainingConfig
from .controls import Assessment
from .corpus import Corpus, load_corpus
from .estimates import long_work_notice
from .geometry import Window
from .limits import SEQUENCE_LENGTH
from .markup import figure_html, table_html
from .parameters import read_parameters
from .plots import label
from .projection import Projection
from .records import Results, get_study
from .runs import get_run
from .states import cut_sequences
from .store import CACHED, COMPUTED, RECORDED
from .stored_projection import get_projection
from .tables import unrecorded
from .text import literal
from .training import Run

OUTCOMES = "memrnn_outcomes"


def _injected_names() -> list[str]:
    """What papermill assigned. It only warns of a name that the chapter does not know."""
    shell = get_ipython()
    cells = shell.user_ns.get("In", []) if shell else []
    injected = [cell for cell in cells if cell.startswith("# Parameters\n")]
    nodes = (node for cell in injected for node in ast.parse(cell).body)
    return [ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign)]


def checked(**parameters: Any) -> SimpleNamespace:
    """The chapter's parameters in their proper types, or an error before any work is done."""
    given = dict.fromkeys(_injected_names()) | parameters
    return SimpleNamespace(**read_parameters(given, parameters))


def say(*sentences: str, **outcomes: Any) -> None:
    """Show a paragraph of Markdown. Keywords are this run's entries in a grid's table."""
    plain = {
        k: None if pd.isna(value) else np.asarray(value).item() for k, value in outcomes.items()
    }
    text = " ".join(sentence for sentence in sentences if sentence)
    display({"text/markdown": text}, raw=True, metadata={OUTCOMES: plain} if plain else {})


def show(figure: Figure, caption: str, alt: str, source: str = COMPUTED) -> None:
    html = figure_html(figure, caption, alt, source)
    display({"text/html": html, "text/plain": f"Figure: {caption}"}, raw=True)


def tabulate(table: pd.DataFrame, caption: str, source: str = COMPUTED, digits: int = 3) -> None:
    html = table_html(table, caption, source, digits)
    display({"text/html": html, "text/plain": table.to_string()}, raw=True)


def listed(names: Any, none: str = "none") -> str:
    """``LSTM, GRU and VRNN``."""
    words = [label(name) for name in names]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or none


def note_unrecorded(*experiments: str) -> None:
    """Say which runs of these experiments have no record, if any."""
    if jobs := unrecorded(*experiments):
        wanting = [name for name in experiments if unrecorded(name)]
        say(
            f"> **Not recorded:** {len(jobs)} of the runs planned for this section. What stands",
            f"here rests on the others. `memrnn reproduce --missing --only {' '.join(wanting)}`",
            "makes them.",
        )


def _announce(corpus: str, config: TrainingConfig, steps: list[str]) -> None:
    if notice := long_work_notice([(corpus, config, steps)]):
        print(notice, flush=True)


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A trained run with its corpus, and the projection of its validation set."""

    corpus: Corpus
    run: Run

    @property
    def name(self) -> str:
        return label(self.run.config.cell)

    @property
    def about(self) -> str:
        """For Markdown, where a user's file name must stay text."""
        title = label(self.corpus.name)
        return f"the {self.name} on {title if title != self.corpus.name else literal(title)}"

    @cached_property
    def _whole(self) -> Projection:
        _announce(self.corpus.origin["source"], self.run.config, ["projection"])
        return get_projection(self.run, self.corpus)

    def plane(self, sequences: int | str = "all", seed: int = 0) -> Projection:
        """The projection of all the validation sequences, or of a random sample of them."""
        whole = self._whole
        chosen: Any = slice(None)
        if isinstance(sequences, int):
            chosen = np.random.default_rng(seed).permutation(len(whole.inputs))[:sequences]
        kind = {COMPUTED: "new", RECORDED: "recorded", CACHED: "cached"}[whole.source]
        source = f"{COMPUTED}, from a {kind} projection"
        return Projection(whole.inputs[chosen], whole.hidden[chosen], source)

    def window(self, length: int, seed: int) -> tuple[list[str], Window]:
        """One window of the validation text, drawn at random: its words and its points."""
        ids, generator = (
            cut_sequences(self.corpus.valid, SEQUENCE_LENGTH),
            np.random.default_rng(seed),
        )
        row, start = generator.integers(len(ids)), generator.integers(SEQUENCE_LENGTH - length + 1)
        place = row, slice(start, start + length)
        words = [self.corpus.vocabulary[index] for index in ids[place]]
        return words, Window(self._whole.inputs[place], self._whole.hidden[place])


def network(corpus: str, cell: str, model_seed: int = 0) -> Network:
    """A unit trained as in the paper. If it must be trained first, that is said beforehand."""
    config = TrainingConfig(cell, seed=model_seed)
    text = load_corpus(corpus)
    _announce(corpus, config, ["weights"])
    return Network(text, get_run(text, config))


def study(name: str, corpus: str, cell: str, model_seed: int = 0) -> Results:
    """The tables of one of the plan's studies, computed first if nobody has recorded them."""
    config = TrainingConfig(cell, seed=model_seed)
    _announce(corpus, config, [name])
    return get_study(name, corpus, config)


_PARTS = {"ecior": ["ecio"], "icior": ["icio"], "cihr": ["hit"]}


def show_indicator(
    net: Network, found: Assessment, name: str, p: SimpleNamespace, source: str
) -> None:
    """One real window, then the indicator's curve and its value at the chosen length."""
    words, window = net.window(p.window, p.seed)
    show(
        plots.windows({"": window}, _PARTS.get(name, ["overlap"]), words),
        f"One window of {p.window} words, as {label(name)} sees it.",
        "The hull of a window's words, each labelled, with the hidden states among and around "
        "them.",
        source,
    )
    row = found.table.set_index(["indicator", "window"]).loc[(name, p.window)]
    show(
        plots.against_chance({net.run.config.cell: found.table}, [name]),
        f"{label(name)} over {len(found.projection.inputs):,} sequences. The dashed line is not "
        "in the paper: it pairs each text with the states of another.",
        f"{label(name)} against window length. At {p.window} it is {row.value:.2f}, and its "
        f"chance level {row.chance:.2f}.",
        source,
    )
    is_clear = row.low > 0 or row.high < 0
    say(
        f"At W = {p.window}, {label(name)} is **{row.value:.2f}** for {net.about}, and "
        f"{row.chance:.2f} with the states of the wrong text.",
        f"The gap is {'larger' if is_clear else 'no larger'} than sampling noise;",
        "[chapter 14](14_chance.ipynb) explains the comparison.",
        value=row.value,
        chance=row.chance,
    )
