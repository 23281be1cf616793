"""Analyses of stored results, on records whose answers can be worked out in the head."""

import numpy as np
import pandas as pd
import pytest

from memrnn_lib.book.experiments.plan import load_plan
from memrnn_lib.book.findings.indicators import kept_by_wrong_text, scores_by_seed
from memrnn_lib.book.findings.sweeps import rules_against_sweeps
from memrnn_lib.book.findings.vrnn import VRNN_AT_5
from memrnn_lib.geometry import INDICATORS
from memrnn_lib.store import write_record


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Writes one step of a job: a training's perplexity, or a study's tables."""
    monkeypatch.setenv("MEMRNN_RESULTS", str(tmp_path))

    def write(job, step, value=None, **tables):
        columns = {name: pd.DataFrame(table).to_dict("list") for name, table in tables.items()}
        record = {"valid_ppl": value, "test_ppl": value, "history": [], "tables": columns}
        write_record(tmp_path / job.result_files[step], record)

    return write


def test_the_wrong_texts_share_is_taken_seed_by_seed_over_all_six(store):
    for job in load_plan(["main", "seeds", "best-rate-20", "best-rate-5", "vrnn-rates"]):
        seed, is_lstm = job.config.seed, job.config.cell == "lstm"
        value = 0.1 * (seed + 1)
        rows = {
            "window": [2, 15, 15],
            "indicator": ["scfm", "scfm", "scrr"],
            "value": [0, value, 1],
            "chance": [0, value * ((0.8 + 0.02 * seed) if is_lstm else job.config.lr / 100), 1],
        }
        store(job, "indicators", chance=rows | dict.fromkeys(("excess", "low", "high"), 0))
    kept = kept_by_wrong_text("lstm", 15)
    assert kept.values == pytest.approx([0.80, 0.82, 0.84, 0.86, 0.88, 0.90])
    half = 2.5706 * 0.02 * (3.5 / 6) ** 0.5  # 0 to 5 have a variance of 3.5
    assert (kept.low, kept.high) == pytest.approx((0.85 - half, 0.85 + half), abs=1e-5)
    assert kept_by_wrong_text("vrnn", 15).values == pytest.approx([0.2] * 3)
    assert kept_by_wrong_text(VRNN_AT_5, 15).values == pytest.approx([0.05] * 4)
    assert not kept_by_wrong_text("lstm", 2).seeds  # two points enclose no area
    assert set(scores_by_seed("scfm", 15).unit) == {"lstm", "gru", "vrnn", VRNN_AT_5}


def test_seeds_that_agree_leave_that_share_as_unsure_as_each_networks_own(store):
    rows = {"window": [15], "indicator": "scfm", "value": 0.5, "chance": 0.4, "excess": 0.1}
    for job in load_plan(["main", "seeds"]):
        store(job, "indicators", chance=rows | {"low": 0.09, "high": 0.12})
    kept = kept_by_wrong_text("lstm", 15)
    assert (kept.low, kept.mean, kept.high) == pytest.approx((1 - 0.24, 0.8, 1 - 0.18))


@pytest.mark.slow
def test_the_rules_stand_beside_the_length_that_each_sweep_found_enough(store):
    windows, lags = np.arange(1, 36), np.arange(41)
    for job in load_plan(["main"]):
        level, reach = (20, 5) if job.config.cell == "lstm" else (10, 15)
        curves = dict.fromkeys(INDICATORS, 1.0 * (windows >= level))
        store(job, "indicators", indicators={"window": windows, **curves})
        gradient = {"lag": lags, "norm": 1.0, "tail": 1.0 * (lags < reach)}
        store(job, "direct", context={"context": [1], "replaced": [0]}, gradient=gradient)
    for job in load_plan(["figure-5", "equal-tokens"]):
        config = job.config
        is_too_short = config.bptt < (10 if config.batch_size == 20 else 2)
        is_unlucky = (config.cell, config.bptt, config.seed) == ("lstm", 10, 1)
        store(job, "training", 121 if is_too_short or is_unlucky else 100)

    table = rules_against_sweeps(0.05)
    assert table.enough.tolist() == [10, 10, 2, 2]
    assert table["plateau ratio"].tolist() == [2, 1, 10, 5]
    assert table["gradient ratio"].tolist() == [0.5, 1.5, 2.5, 7.5]

    # With seed 1, the LSTM's mean at BPTT 10 is 110. At equal tokens that seed has only BPTT 35.
    two = rules_against_sweeps(0.05, seeds=2)
    assert two.enough["20 streams"].tolist() == [15, 10]
    assert two.enough["700 tokens"].isna().all()
    assert rules_against_sweeps(0.11, seeds=2).enough["20 streams", "lstm"] == 10
