from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from memrnn_lib import Recall, recall
from memrnn_lib.book.experiments.plan import load_plan
from memrnn_lib.training import recall as training
from memrnn_lib.training.config import RecallConfig

SMALL = {"steps": 30, "width": 8, "keys": 3, "values": 4}
FLAGS = [part for name, value in SMALL.items() for part in (f"--{name}", value)]


@pytest.fixture(autouse=True)
def few_questions(monkeypatch):
    monkeypatch.setattr(training, "TEST_EPISODES", 128)


@pytest.mark.parametrize(
    ("at_4", "words"),
    [
        ([0.95, 1.0], "it learnt 2 and 4 pairs."),
        ([0.94, 1.0], "it learnt 2 pairs. At 4 pairs it answers 97% (94% to 100% by seed)"),
        ([np.nan, 1.0], "1 of its 4 runs diverged"),
    ],
)
def test_a_task_is_learnt_only_with_every_seed(at_4, words):
    rows = {"cell": "gru", "pairs": [2, 2, 4, 4], "gap": 0, "seed": [0, 1] * 2, "state_size": 50}
    result = Recall(pd.DataFrame(rows).assign(accuracy=[1, 1, *at_4], chance=0.03, guessing=0.3))
    assert words in str(result)
    assert result.tasks.learnt.tolist() == [True, at_4[0] >= 0.95]


@pytest.mark.slow
def test_the_command_gives_what_training_gives_and_computes_nothing_twice(memrnn):
    command = "recall", "--cell", "gru,delta(size=3, lr=0.02)", "--seeds", 1, *FLAGS, "--jobs", 1
    assert memrnn(*command, "--pairs", 1)[0] == 0
    code, output = memrnn(*command, "--pairs", "1,2")
    assert (code, "2 of 4 jobs to run" in output) == (0, True)

    table = pd.read_csv("recall/recall.csv").set_index(["cell", "pairs"])
    alone = training.train_recall(RecallConfig("delta", {"size": 3}, pairs=2, lr=0.02, **SMALL))
    assert table.accuracy["delta(size=3, lr=0.02)", 2] == pytest.approx(alone["accuracy"], abs=1e-5)
    assert (table.state_size["gru", 2], table.chance["gru", 2]) == (8, 0.25)
    assert ElementTree.parse("recall/recall.svg").getroot().tag.endswith("svg")


def test_mixed_gaps_are_stored_apart_and_named_in_the_table(memrnn):
    command = "recall", "--cell", "vrnn", "--pairs", 1, "--gap", 2, "--seeds", 1, "--jobs", 1
    for extra in ([], ["--mixed-gaps"]):
        code, output = memrnn(*command, *FLAGS, *extra)
        assert (code, "1 of 1 jobs to run" in output) == (0, True)
        assert pd.read_csv("recall/recall.csv").mixed_gaps.tolist() == [bool(extra)]


def test_a_diverged_unit_gets_a_row(unit_module):
    source = """
        class Unit(nn.GRU):
            def forward(self, x, h=None):
                return super().forward(x * (torch.nan if len(x[0]) == 64 else 1), h)
    """
    result = recall([f"{unit_module(source)}:Unit", "vrnn"], 1, [0, 2], 1, progress=False, **SMALL)
    assert result.table.status.tolist() == ["diverged"] * 2 + ["trained"] * 2
    legend = [text.get_text() for text in result.figure().legends[0].texts]
    assert {"VRNN, state of 8", "chance"} < set(legend)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--cell", "grru"), "Did you mean 'gru'"),
        (("--cell", "nowhere:Unit"), "cannot be imported"),
        (("--cell", "lstm(hidden=3)"), "hidden"),
        (("--pairs", "2,40"), "With 32 keys, pairs must be"),
        (("--gap", "x"), "whole numbers"),
    ],
)
def test_mistakes_are_refused_before_any_training(memrnn, flags, message):
    code, output = memrnn("recall", "--cell", "gru", *flags)
    assert code
    assert message in output
    assert "jobs to run" not in output


@pytest.mark.slow
def test_a_plan_makes_and_ships_the_same_records(memrnn):
    recall("delta(size=3)", [1, 2], seeds=1, progress=False, **SMALL)
    settings = ", ".join(f"{name}: {value}" for name, value in SMALL.items())
    Path("plan.yml").write_text(
        "format_version: 1\nexperiments:\n  toy:\n"
        f"    recall: {{cell: delta(size=3), pairs: [1, 2], {settings}}}\n",
        encoding="utf-8",
    )
    code, output = memrnn("reproduce", "--plan", "plan.yml", "--missing", "--export", "data")
    assert (code, "0 of 2 jobs to run" in output) == (0, True)
    assert len(list(Path("data/results/recall").iterdir())) == 2
    assert pd.read_csv("data/results/recall.csv").pairs.tolist() == [1, 2]
    assert load_plan(path=Path("plan.yml")) == []
