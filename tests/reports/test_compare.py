"""``compare`` from end to end, on a text whose verbs follow from the subject four words back."""

import pickle
import re
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

from memrnn_lib import TrainingConfig, compare, load_corpus, recall, train
from memrnn_lib.errors import InputError, MemrnnError
from memrnn_lib.measures.battery import Battery
from memrnn_lib.measures.profile import profile_of
from memrnn_lib.reports.comparison_jobs import comparison_jobs
from memrnn_lib.runs.lookup import save_run
from memrnn_lib.runs.workers import run_job
from memrnn_lib.store import Store
from memrnn_lib.training import loop

CONFIG = TrainingConfig("vrnn", lr=2, epochs=3, width=8)
SAMPLE = {"positions": 40, "max_context": 10}
FLAGS = "--lr", 2, "--epochs", 3, "--width", 8
QUICK = "--positions", 40, "--max-context", 10, "--jobs", 1

pytestmark = pytest.mark.slow


def quick(models, corpus, seeds=1, **options):
    return compare(models, corpus, seeds, config=CONFIG, progress=False, **SAMPLE | options)


@pytest.fixture
def no_page(monkeypatch):
    """Drawing takes longer than all the rest."""
    monkeypatch.setattr("memrnn_lib.reports.comparison.render", lambda *_, **values: "")


def test_a_network_that_sees_one_word_loses_to_one_that_sees_them_all(corpus, open_page):
    odd = "=1+1 <script>throw 1</script> $x_{$"
    models = {odd: "ngram(words=1)", "whole": "gru", "wild": "vrnn(lr=1e30, optimizer=sgd)"}
    settings = {
        "optimizer": "adam",
        "lr": 0.02,
        "min_lr": 0.01,
        "bptt": 12,
        "epochs": 6,
        "batch_size": 8,
        "positions": 800,
    }
    result = pickle.loads(pickle.dumps(quick(models, corpus, 2, at_epochs=[0], **settings)))
    final = result.table[result.table.final].set_index("model")
    assert final.context[odd].tolist() == [1, 1]
    assert final.context["whole"].min() > 1
    assert final.bits[odd].tolist() == pytest.approx([0, 0], abs=1e-3)
    assert final.bits["whole"].min() > 0.1
    assert final.status["wild"].tolist() == ["diverged"] * 2
    assert not result.has_failures

    folder = result.write("out")
    page = open_page(folder / "compare.html", viewport={"width": 390, "height": 800})
    assert page.inner_text(".conclusion") == str(result).splitlines()[0]
    assert odd in page.inner_text(".conclusion")
    assert "When did they learn" in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    hidden = "boxes => boxes.map(box => box.scrollWidth - box.clientWidth)"
    assert page.eval_on_selector_all("figure > div", hidden) == [0, 0, 0]
    assert pd.read_csv(folder / "compare.csv").model[0] == f"'{odd}"


def test_epochs_are_those_of_one_training_even_after_an_interruption(
    memrnn, text_file, corpus, interrupt, no_page
):
    command = "compare", "--corpus", text_file, "--cell", "vrnn", "--seeds", 1, *FLAGS, *QUICK
    epochs = interrupt(2)
    assert memrnn(*command, "--at-epochs", "0,1,9")[0] == 130
    assert memrnn(*command, "--at-epochs", "0,1,9")[0] == 0
    assert epochs == [1, 2, 2, 3]
    assert "0 of 1 jobs to run" in memrnn(*command, "--at-epochs", "1,3")[1]
    assert memrnn(*command, "--at-epochs", "0,1,2,9")[0] == 0
    assert epochs[4:] == [1, 2]  # the second's weights had not been kept

    table, models = pd.read_csv("comparison/compare.csv").set_index("epoch"), {}
    run = train(corpus, CONFIG, on_model=models.__setitem__)
    assert table.status.to_dict() == dict.fromkeys(range(4), "measured") | {9: "not reached"}
    assert table.index[table.final].tolist() == [run.history.valid_ppl.idxmin()]
    assert table.valid_ppl[[1, 2, 3]].tolist() == pytest.approx(run.history.valid_ppl, rel=1e-5)
    assert table.valid_ppl[0] == pytest.approx(len(corpus.vocabulary), rel=0.2)
    alone = profile_of(models[1], corpus.valid, **SAMPLE).summary()
    assert table.loc[1, alone.index].tolist() == pytest.approx(alone, abs=1e-3, nan_ok=True)


def test_an_epoch_of_another_training_is_not_shown_beside_the_run(corpus, monkeypatch):
    stored, untrained = quick("vrnn", corpus).table, loop.untrained
    monkeypatch.setattr(loop, "untrained", lambda n, config: untrained(n, replace(config, seed=9)))
    found = quick("vrnn", corpus, at_epochs=[1])
    epoch, final = found.table.iloc[0], found.table.iloc[1]
    assert (epoch.status, epoch.epoch) == ("not kept", 1)
    assert epoch[["bits", "valid_ppl", "capacity"]].isna().all()
    assert final.bits == stored.bits.item() and "another network" in found.cautions[0]


def test_a_measure_that_ran_out_of_memory_is_tried_again(corpus, monkeypatch):
    with monkeypatch.context() as short:
        short.setattr(Battery, "capacity", lambda _: torch.empty(2**60, dtype=torch.int8))
        with pytest.raises(MemrnnError, match="memory"):
            quick("vrnn", corpus)
    assert quick("vrnn", corpus).table.capacity.notna().all()


def test_finished_runs_are_grouped_by_seed_and_not_measured_again(
    memrnn, text_file, corpus, no_page
):
    trained = quick("vrnn", corpus, 2).table
    for seed in (0, 1):
        memrnn(
            "train", "--corpus", text_file, "--cell", "vrnn", *FLAGS, "--seed", seed, "--out", seed
        )
    save_run(train(corpus, replace(CONFIG, width=4)), Path("elsewhere.safetensors"))
    code, output = memrnn("compare", 0, 1, 1, "elsewhere.safetensors", *QUICK)
    assert (code, "1 of 3 jobs to run" in output) == (0, True)
    table = pd.read_csv("comparison/compare.csv")
    assert table.model.tolist() == ["vrnn(width=8)"] * 2 + ["vrnn(width=4)"]
    assert table.capacity[:2].tolist() == pytest.approx(trained.capacity, rel=1e-4)
    assert table.unit_parameters.tolist() == [144, 144, 40]
    assert "0 of 3 jobs to run" in memrnn("compare", 0, 1, "elsewhere.safetensors", *QUICK)[1]


def test_a_run_of_the_users_unit_is_opened_only_if_that_is_named(
    memrnn, text_file, unit_module, no_page
):
    cell = unit_module("class Unit(nn.RNN): pass") + ":Unit"
    memrnn("train", "--corpus", text_file, "--cell", cell, *FLAGS, "--out", "mine")
    assert f"add --cell {cell}" in memrnn("compare", "mine", *QUICK)[1]
    assert memrnn("compare", "mine", "--cell", cell, *QUICK)[0] == 0
    assert quick("mine", None, cell=cell).table.model.tolist() == [cell]
    unit_module("class Unit(nn.RNN): pass  # edited")
    output = memrnn("compare", "mine", "--cell", cell, "--allow-edited", *QUICK)[1]
    assert "code that has changed since" in output


def test_models_in_memory_stand_beside_units(corpus, run):
    words = len(corpus.vocabulary)
    blanks = [nn.Sequential(nn.Embedding(words, 4), nn.Linear(4, words)) for _ in range(2)]
    table = quick([*blanks, run, "vrnn"], corpus).table
    assert table.model.tolist()[:2] == ["Sequential", "Sequential #2"]
    assert table.context.tolist()[:2] == [1, 1]
    assert table.valid_ppl[2] == run.valid_ppl
    assert table.text_id.nunique() == 1
    table = quick({"blank": blanks}, np.arange(400) % words).table
    assert table[["model", "seed"]].values.tolist() == [["blank", 0], ["blank", 1]]


def test_a_unit_that_no_file_defines_is_trained_here_and_not_stored(corpus, cache, monkeypatch):
    cells = ModuleType("cells")
    cells.Unit = type("Unit", (nn.RNN,), {"__module__": "cells"})
    monkeypatch.setitem(sys.modules, "cells", cells)
    table = quick(["cells:Unit", "cells:Unit(lr=1e30)"], corpus, at_epochs=[1]).table
    assert table.status.tolist() == ["measured", "measured", "diverged"]
    assert table.valid_ppl[1] == train(corpus, replace(CONFIG, cell="cells:Unit")).valid_ppl
    assert not (cache / "results").exists()


def test_a_dask_cluster_gives_the_same_tables(corpus, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    save_run(train(corpus, replace(CONFIG, width=4)), Path("other.safetensors"))

    def tables(**where):
        found = quick(["vrnn", "other.safetensors"], corpus, at_epochs=[1], **where).table
        return found, recall("vrnn", 1, seeds=1, steps=5, progress=False, **where).table

    here = tables()
    monkeypatch.setenv("MEMRNN_CACHE", str(tmp_path / "empty"))
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **loopback) as cluster:
        there = tables(scheduler=cluster.scheduler_address)
    assert (tmp_path / "empty/worker").exists()
    assert here[0].status.tolist() == ["measured"] * 3
    for ours, theirs in zip(here, there, strict=True):
        pd.testing.assert_frame_equal(ours, theirs)


def test_lengths_are_in_characters_for_a_text_of_characters(text_file):
    text = load_corpus(text_file, tokens="characters").sample(3_000)
    said = str(quick("vrnn", text, batch_size=4))
    assert "span, in characters" in said
    assert "word" not in said


def test_a_unit_that_breaks_costs_only_its_rows(memrnn, text_file, unit_module, no_page):
    source = """
        class Unit(nn.RNN):
            def forward(self, x, h=None):
                assert x.shape[:2] != (35, 20), "it broke"
                return super().forward(x, h)
    """
    cells = f"{unit_module(source)}:Unit,vrnn"
    code, output = memrnn(
        "compare", "--corpus", text_file, "--cell", cells, "--seeds", 1, *FLAGS, *QUICK
    )
    assert (code, "Unit: Not measured. AssertionError: it broke" in output) == (1, True)
    assert pd.read_csv("comparison/compare.csv").status.tolist() == ["failed", "measured"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Name what to compare"),
        (("--cell", "vrnn,grru"), "Did you mean 'gru'"),
        (("--cell", "vrnn,nowhere:Unit"), "cannot be imported"),
        (("--cell", "vrnn,delta(sise=3)"), "Did you mean 'size'"),
        (("--cell", "vrnn", "--at-epochs=-1"), "An epoch must be at least 0"),
        (("--cell", "vrnn", "--max-context", 10**6), "leaves no earlier ones"),
        (("--cell", "vrnn", "--gradient-tolerance", 2), "gradient_tolerance must be"),
        (("--cell", "vrnn", "--measures", "price,hulls"), "hulls do not compare"),
        (("--cell", "vrnn", "--measures", "prise"), "Did you mean 'price'"),
        (("a-run", "--seeds", 5), "--seeds is for units"),
        (("a-run", "--tokens", "characters"), "--tokens is for units"),
        (("no-such-run",), "There is no trained run"),
        (("no-such-run", "--cell", "gru"), "either finished runs, or units"),
    ],
)
def test_mistakes_are_refused_before_any_work(memrnn, text_file, arguments, message):
    code, output = memrnn("compare", "--corpus", text_file, *arguments)
    assert (code, message in output) == (1, True)
    assert "jobs to run" not in output
    assert not Path("comparison").exists()


def test_a_finished_model_has_no_epochs_to_measure(corpus, run):
    with pytest.raises(InputError, match="keeps no earlier epochs"):
        compare(run, corpus, at_epochs=[1])


def save_tiny_gpt(folder, words):
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(words)}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    sizes = {"n_embd": 8, "n_layer": 1, "n_head": 1, "n_positions": 32}
    GPT2LMHeadModel(GPT2Config(vocab_size=len(words), **sizes)).save_pretrained(folder)


def test_a_checkpoint_that_is_saved_again_meanwhile_is_refused(text_file, cache):
    save_tiny_gpt("a", ["?", "cat", "the"])
    (job,) = comparison_jobs("hf:a", text_file, 1, CONFIG, (), SAMPLE)
    save_tiny_gpt("a", ["?", "cat", "the"])  # with other random weights
    with pytest.raises(InputError, match="saved again since"):
        run_job(job, Store(cache))
    assert job.missing_steps(Store(cache))


def test_pretrained_models_are_measured_once_and_their_tokenizers_noted(memrnn, text_file, no_page):
    save_tiny_gpt("a", ["?", "cat", "the"])
    save_tiny_gpt("b", ["?", "dog", "in", "."])
    assert memrnn("compare", "hf:a", "--corpus", text_file, *QUICK)[0] == 0
    code, output = memrnn("compare", "hf:a", "hf:b", "--corpus", text_file, *QUICK)
    assert (code, "1 of 2 jobs to run" in output) == (0, True)
    assert "their tokenizers differ" in output
    table = pd.read_csv("comparison/compare.csv")
    assert table.model.tolist() == ["hf:a", "hf:b"]
    assert table.valid_ppl.tolist() == pytest.approx([3, 4], rel=0.2)  # untrained


def test_measures_set_the_columns_and_the_estimate_and_each_answer_is_printed(
    memrnn, text_file, corpus, no_page
):
    def seconds(**sampling):
        (job,) = comparison_jobs("vrnn", corpus, 1, CONFIG, (), sampling)
        return job.steps["direct"].seconds()

    assert seconds(measures=["price"], **SAMPLE) < seconds() / 2
    command = "compare", "--corpus", text_file, "--cell", "vrnn", "--seeds", 1, *FLAGS, *QUICK
    assert re.search(r"vrnn seed 0 done: .* bits", memrnn(*command, "--measures", "price")[1])
    row = pd.read_csv("comparison/compare.csv").iloc[0]
    assert row[["bits", "span", "context", "capacity"]].notna().tolist() == [1, 1, 0, 0]
    assert "do not rank" in memrnn(*command, "--measures", "gradient")[1]
