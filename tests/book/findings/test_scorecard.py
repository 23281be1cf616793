"""From stored records to verdicts and headlines, on a store with made-up runs."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean

from memrnn_lib.book.experiments.plan import load_plan
from memrnn_lib.book.findings import first_page
from memrnn_lib.book.findings.first_page import plain_findings
from memrnn_lib.book.findings.judging import scorecard
from memrnn_lib.measures.profile import QUANTITIES
from memrnn_lib.store import write_record
from memrnn_lib.store.folders import recorded_dir


def store_eight_seeds(tmp_path, monkeypatch, worse_at_15):
    shutil.copytree(recorded_dir() / "results/indicators", tmp_path / "results/indicators")
    monkeypatch.setenv("MEMRNN_RESULTS", str(tmp_path))
    for job in load_plan(["eight-seeds"]):
        value = 100 + job.config.seed + worse_at_15 * (job.config.bptt == 15)
        record = {"valid_ppl": value, "test_ppl": 100, "history": []}
        write_record(tmp_path / job.result_files["training"], record)


@pytest.mark.slow
def test_each_seeds_records_reach_the_verdict_and_the_headline(tmp_path, monkeypatch):
    store_eight_seeds(tmp_path, monkeypatch, worse_at_15=20)
    for job in load_plan(["equal-tokens-seeds"]):
        contexts = [1, 2, 5, 15]
        rises = [0.5 * (context != job.config.bptt) for context in contexts]
        tables = {"context": {"context": contexts, "replaced": rises}}
        write_record(tmp_path / job.result_files["context"], {"tables": tables})

    card = scorecard()
    assert {claim: str(card[claim]["ptb"]) for claim in (15, 16, 19)} == {
        15: "does not hold (8 seeds)",
        16: "not run",
        19: "holds (2 seeds)",
    }
    assert card[15]["ptb"].checks[0].interval.values == pytest.approx(
        np.arange(120, 128) / gmean(np.arange(100, 108)) - 1
    )
    advice, _, beyond, worth, _ = plain_findings()
    assert advice.title.endswith("costs about 19%, which is more than a little.")
    assert advice.text.endswith("does not hold.") and "8 trainings each" in advice.text
    assert beyond.title.endswith("?") and "0 of our 16" in beyond.text
    assert "not recorded" in worth.text


@pytest.mark.slow
def test_an_open_cost_is_not_called_little(tmp_path, monkeypatch):
    store_eight_seeds(tmp_path, monkeypatch, worse_at_15=4)
    advice = plain_findings()[0]
    assert advice.title.endswith("costs about 4%.") and "cannot tell" in advice.text


CLEAR, UNSURE = [0.08, 0.09, 0.10], [0.01, 0.02, 0.09]


@pytest.mark.parametrize(
    ("lstm", "gru", "said"),
    [(CLEAR, CLEAR, "works once"), (UNSURE, CLEAR, "works for the GRU once"),
     (CLEAR, UNSURE, "works for the LSTM once"), (UNSURE, UNSURE, "needs a control")],
)  # fmt: skip
def test_the_repair_is_said_to_work_only_where_the_interval_excludes_zero(
    monkeypatch, lstm, gru, said
):
    table = pd.DataFrame({"unit": ["lstm"] * 3 + ["gru"] * 3, "value": lstm + gru})
    table = table.assign(measure=QUANTITIES["preference_shuffled"], low=np.nan, high=np.nan)
    monkeypatch.setattr(first_page, "measured", lambda units: table)
    assert said in first_page._repair().title
