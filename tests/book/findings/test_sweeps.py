"""The sweeps and the word-pair baseline, on numbers that can be worked out in the head."""

import os

import numpy as np
import pandas as pd
import pytest
from scipy.stats import studentized_range

from memrnn_lib.book.experiments.plan import load_plan
from memrnn_lib.book.findings import judge, verdicts
from memrnn_lib.book.findings.checks import tukey_steps
from memrnn_lib.book.findings.sweeps import VRNN_AT_5, bptt_cost, sweep_runs, word_pair_perplexity
from memrnn_lib.reports.figures.style import colours
from memrnn_lib.store import write_record


def test_a_cost_is_against_all_the_seeds_of_the_longest_bptt(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMRNN_RESULTS", str(tmp_path))
    perplexities = {(0, 15): 110, (0, 35): 100, (1, 15): 190, (1, 35): 200, (2, 35): 300}
    for job in load_plan(["bptt-seeds"]):
        if value := perplexities.get((job.config.seed, job.config.bptt)):
            record = {"valid_ppl": value, "test_ppl": value, "history": []}
            write_record(tmp_path / job.result_files["training"], record)
    mean = (100 * 200 * 300) ** (1 / 3)
    assert bptt_cost("gru", 15).values == pytest.approx([110 / mean - 1, 190 / mean - 1])


def test_a_diverged_run_is_not_mistaken_for_a_missing_one(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMRNN_RESULTS", str(tmp_path))
    for job in load_plan(["bptt-seeds"]):
        value = None if (job.config.seed, job.config.bptt) == (1, 15) else 100
        record = {"valid_ppl": value, "test_ppl": value, "history": []}
        write_record(tmp_path / job.result_files["training"], record)
    assert bptt_cost("lstm", 15).values == pytest.approx([0, np.inf, 0])


def test_tukeys_steps_follow_the_formula_with_unequal_seeds():
    runs = np.random.default_rng(0).uniform(250, 330, (4, 6))
    runs[:-1, 3:] = np.nan
    logs, seeds, freedom = np.log(runs), np.array([3, 3, 3, 6]), 15 - 4
    means = np.nanmean(logs, axis=1)
    variance = np.nansum((logs - means[:, None]) ** 2) / freedom
    error = np.sqrt(variance / 2 * (1 / seeds[1:] + 1 / seeds[:-1]))
    half = studentized_range.ppf(0.95, 4, freedom) * error
    expected = np.expm1([np.diff(means) - half, np.diff(means) + half])
    np.testing.assert_allclose(tukey_steps(runs)[1:], expected)


def test_a_kept_answer_follows_the_store_and_cannot_be_spoilt(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMRNN_RESULTS", str(tmp_path))
    assert sweep_runs().empty
    path = tmp_path / load_plan(["figure-5"])[0].result_files["training"]
    for second, value in enumerate((100, 200)):
        write_record(path, {"valid_ppl": value, "test_ppl": value, "history": []})
        os.utime(path, (second, second))
        runs = sweep_runs()
        runs["perplexity"] = 0
        assert sweep_runs().perplexity.tolist() == [value]


TRAIN = np.array([0, 1, 0, 1, 0, 2])


def chance_of(word, after, train=TRAIN, words=3):
    return 1 / word_pair_perplexity(train, np.array([after, word]), words)


def test_word_pairs_by_hand():
    # Three kinds of pair, and each word ends one. After 0 came 1 twice and 2 once.
    assert chance_of(1, after=0) == pytest.approx((2 - 0.75 + 2 * 0.75 / 3) / 3)
    assert chance_of(0, after=0) == pytest.approx(2 * 0.75 / 3 / 3)
    assert chance_of(0, after=2) == pytest.approx(1 / 3)  # nothing ever followed 2


def test_the_chances_after_any_word_sum_to_one():
    train = np.random.default_rng(0).integers(5, size=30)
    for after in range(6):
        assert sum(chance_of(word, after, train, 6) for word in range(6)) == pytest.approx(1)


def test_a_cycle_is_certain_and_noise_is_not():
    cycle, noise = np.arange(9000) % 10, np.random.default_rng(0).integers(10, size=9000)
    assert word_pair_perplexity(cycle[:8000], cycle[8000:], 10) == pytest.approx(1, abs=0.01)
    assert word_pair_perplexity(noise[:8000], noise[8000:], 10) == pytest.approx(10, abs=0.2)


@pytest.mark.parametrize(
    ("line", "seeds", "verdict"),
    [([200, 180, 175, 173, 172, 171, 170], 3, "does not hold"),
     ([200, 170, 200, 170, 200, 170, 170], 3, "holds"),
     ([200, 170, 200, 170, 200, 170, 170], 1, "too few seeds")],
)  # fmt: skip
def test_at_rate_5_a_fluctuation_is_judged_on_its_own_sweep(monkeypatch, line, seeds, verdict):
    runs = [
        {"seed": seed, "bptt": bptt, "perplexity": perplexity + seed / 10}
        for seed in range(8, 8 + seeds)
        for bptt, perplexity in zip(range(5, 36, 5), line, strict=True)
    ]
    only_at_35 = [{"seed": 99, "bptt": 35, "perplexity": 171}]
    monkeypatch.setattr(verdicts, "sweep_at_rate_5", lambda: pd.DataFrame(runs + only_at_35))
    finding = judge(verdicts.evidence_at_rate_5(), {})[16]["ptb"]
    assert (finding.verdict, finding.seeds) == (verdict, seeds)


def test_at_rate_5_it_has_one_colour_of_its_own_whatever_stands_beside_it():
    among_all = colours(["lstm", "gru", "vrnn", "mingru", "lru", "delta", "ngram", VRNN_AT_5])
    assert among_all[VRNN_AT_5] == colours([VRNN_AT_5])[VRNN_AT_5]
    assert len(set(among_all.values())) == len(among_all)
