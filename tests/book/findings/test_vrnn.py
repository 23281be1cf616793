"""The baseline that counts word pairs, and the sweep at rate 5."""

import numpy as np
import pandas as pd
import pytest

from memrnn_lib.book.findings import FLUCTUATION, evidence, judge
from memrnn_lib.book.findings.vrnn import VRNN_AT_5, word_pair_perplexity
from memrnn_lib.reports.figures.style import colours

TRAIN = np.array([0, 1, 0, 1, 0, 2])


def chance_of(word, after, train=TRAIN, words=3):
    return 1 / word_pair_perplexity(train, np.array([after, word]), words)


def test_by_hand():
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
    monkeypatch.setattr(evidence, "sweep_at_rate_5", lambda: pd.DataFrame(runs + only_at_35))
    finding = judge(evidence.evidence_at_rate_5(), {})[FLUCTUATION]["ptb"]
    assert (finding.verdict, finding.seeds) == (verdict, seeds)


def test_at_rate_5_it_has_one_colour_of_its_own_whatever_stands_beside_it():
    among_all = colours(["lstm", "gru", "vrnn", "mingru", "lru", "delta", "ngram", VRNN_AT_5])
    assert among_all[VRNN_AT_5] == colours([VRNN_AT_5])[VRNN_AT_5]
    assert len(set(among_all.values())) == len(among_all)
