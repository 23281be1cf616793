"""From stored records to verdicts, on a store with made-up runs."""

import shutil

import numpy as np
import pytest
from scipy.stats import gmean

from memrnn_lib.book.experiments.plan import load_plan
from memrnn_lib.book.findings import scorecard
from memrnn_lib.store import write_record
from memrnn_lib.store.lookup import recorded_dir


def store_eight_seeds(tmp_path, monkeypatch, worse_at_15):
    shutil.copytree(recorded_dir() / "results/indicators", tmp_path / "results/indicators")
    monkeypatch.setenv("MEMRNN_RESULTS", str(tmp_path))
    for job in load_plan(["eight-seeds"]):
        value = 100 + job.config.seed + worse_at_15 * (job.config.bptt == 15)
        record = {"valid_ppl": value, "test_ppl": 100, "history": []}
        write_record(tmp_path / job.result_files["training"], record)


@pytest.mark.slow
def test_each_seeds_records_reach_the_verdict(tmp_path, monkeypatch):
    store_eight_seeds(tmp_path, monkeypatch, worse_at_15=20)
    for job in load_plan(["equal-tokens-seeds"]):
        contexts = [1, 2, 5, 15]
        rises = [0.5 * (context != job.config.bptt) for context in contexts]
        tables = {"context": {"context": contexts, "replaced": rises}}
        write_record(tmp_path / job.result_files["context"], {"tables": tables})

    card = scorecard()
    found = {n: (card[n]["ptb"].verdict, card[n]["ptb"].seeds) for n in (15, 16, 19)}
    assert found == {15: ("does not hold", 8), 16: ("not run", 0), 19: ("holds", 2)}
    assert card[15]["ptb"].checks[0].interval.values == pytest.approx(
        np.arange(120, 128) / gmean(np.arange(100, 108)) - 1
    )
