import math

import pandas as pd
import pytest

from memrnn_lib import TrainingConfig
from memrnn_lib.book.findings import units
from memrnn_lib.book.findings.memory import compared, direction, jobs_like, summed_up
from memrnn_lib.intervals import over_seeds


def test_each_units_fresh_seeds_are_planned_at_the_best_rate_of_its_search():
    best = units.best_rates()
    assert set(best) == set(units.SEARCHED)
    for cell, config in best.items():
        assert {8, 9, 10} <= {job.config.seed for job in jobs_like(config)}, cell


def test_the_first_rounds_lru_does_not_pass_for_the_repaired_one():
    assert not {3, 4, 5} & {job.config.seed for job in jobs_like(TrainingConfig("lru", lr=5))}


@pytest.mark.parametrize(
    ("gaps", "expected"),
    [([5, 6, 7], "higher"), ([-5, -6, -7], "lower"), ([1, 2, 9], "not told apart"),
     ([0, 0, 0], "not told apart"), ([math.inf, 1, 1], "not told apart"), ([5], "too few seeds")],
)  # fmt: skip
def test_two_units_differ_only_if_the_interval_excludes_zero(gaps, expected):
    assert direction(over_seeds(gaps)) == expected


def test_no_interval_is_narrower_than_the_networks_own_or_than_half_a_word():
    def rows(value, low, high):
        return pd.DataFrame({"measure": "context", "value": [value] * 3, "low": low, "high": high})

    exact, vague = rows(5, 5, 5), rows(7, 4, 8)
    assert summed_up(exact).numbers("g") == ("5", "4.5", "5.5")
    assert summed_up(vague).numbers("g") == ("7", "4", "8")
    assert compared(vague, exact).numbers("g") == ("2", "−1", "3")
    assert compared(exact, vague).numbers("g") == ("−2", "−3", "1")


def test_the_rise_beyond_bptt_is_read_at_each_runs_own_length(monkeypatch):
    rows = [("gru", bptt, 1, k, 10 * bptt + k) for bptt in (1, 5) for k in (1, 2, 5)]
    curves = pd.DataFrame(rows, columns=["cell", "bptt", "seed", "context", "replaced"])
    monkeypatch.setattr(units, "context_curves", lambda: curves)
    assert units.beyond_bptt().rise.tolist() == [11, 55]


def test_no_network_that_learnt_its_text_needs_fewer_words_than_the_span():
    """The cue lies a span back, so this is a known answer for the recorded measure."""
    learnt = units.span_lengths(0.05).xs(True, level="learnt").reset_index()
    assert len(learnt) and (learnt["context from nothing"] >= learnt.span).all()


def test_a_unit_exceeds_another_only_if_their_seeds_are_apart():
    seeds = {"low": [1.0, 1.1, 0.9], "high": [3.0, 3.1, 2.9], "vague": [0.0, 2.0, 4.0]}
    rows = [(unit, "bits", value) for unit, values in seeds.items() for value in values]
    table = pd.DataFrame(rows, columns=["unit", "measure", "value"])
    ranked = units.ranking(table.assign(low=math.nan, high=math.nan), "bits")
    assert list(ranked.exceeds.items()) == [("high", ["low"]), ("vague", []), ("low", [])]
    assert ranked.average.tolist() == pytest.approx([3, 2, 1])
    assert units.ranking(table, "span").empty


@pytest.mark.parametrize(
    ("losses", "rate"),
    [([2, 2, 1, 1], 0.03), ([2, 2, 0, math.nan], 0.01), ([1, 1, 0, 2], 0.01)],
    ids=["lowest mean", "a diverged seed comes last", "a tie goes to the lower"],
)
def test_a_tasks_best_rate_is_chosen_by_training_loss_for_each_unit(losses, rate):
    runs = pd.DataFrame({"lr": [0.01, 0.01, 0.03, 0.03], "accuracy": [1, 1, 0, 0]})
    both = [runs.assign(cell="a", last_loss=losses), runs.assign(cell="b", last_loss=[5, 5, 4, 4])]
    chosen = units.at_lowest_loss(pd.concat(both, ignore_index=True))
    assert chosen.lr.tolist() == [rate, rate, 0.03, 0.03]
