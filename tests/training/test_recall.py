"""The tasks of memory, on units and episodes whose answers are known."""

import json

import numpy as np
import pytest

from memrnn_lib.errors import InputError
from memrnn_lib.training import recall, tasks
from memrnn_lib.training.config import RecallConfig
from memrnn_lib.training.recall import episodes, train_recall
from memrnn_lib.training.tasks import commonest_for_token, commonest_in_episode, copy, parity

TINY = {"keys": 4, "values": 4, "width": 16, "batch_size": 32}


def test_a_dictionary_answers_every_question():
    config = RecallConfig(pairs=5, gap=3, keys=8, values=6)
    tokens, answers = episodes(config, 50, np.random.default_rng(0))
    for row, expected in zip(tokens.T.tolist(), answers.T.tolist(), strict=True):
        facts = dict(zip(row[:10:2], row[1:10:2], strict=True))
        assert row[10:13] == [14] * 3 and sorted(row[13:]) == sorted(facts)
        assert [facts[key] - 8 for key in row[13:]] == expected
    assert (tokens[13] == tokens[0]).float().mean() < 0.5  # the order is another


def test_guessing_names_the_commonest_value():
    assert commonest_in_episode(np.array([[-1, 1, 1, 2, 3], [-1, 4, 5, 6, 7]])) == (2 + 1) / 8


def test_copying_asks_for_the_symbols_after_the_cue():
    tokens, answers = copy(20, 3, np.random.default_rng(0))
    for row, expected in zip(tokens.tolist(), answers.tolist(), strict=True):
        assert max(row[:10]) < 8 and row[10:] == [8, 8, 9] + [8] * 10
        assert expected == [-1] * 13 + row[:10]


def test_parity_flips_at_every_one():
    bits, answers = parity(20, 9, np.random.default_rng(0))
    np.testing.assert_array_equal(answers, np.bitwise_xor.accumulate(bits, axis=1))


@pytest.mark.parametrize(("task", "best"), [(parity, (1 + 3 / 2) / 4), (copy, 1 / 8)])
def test_no_memory_scores_what_the_present_token_tells(task, best):
    """The first of four bits is its own parity, and nothing else is given away."""
    random = np.random.default_rng(0)
    samples = [task(4_000, 4, random) for _ in range(2)]
    assert commonest_for_token(*samples) == pytest.approx(best, abs=0.01)


def test_a_gru_keeps_parity_beyond_its_length_and_a_window_cannot():
    settings = {"task": "parity", "length": 4, "test_length": 16, "width": 8, "lr": 0.05}
    gru = train_recall(RecallConfig("gru", steps=100, **settings))
    assert min(gru["accuracy"], gru["test_accuracy"]) > 0.95
    window = train_recall(RecallConfig("ngram", {"words": 1}, steps=40, **settings))
    assert window["accuracy"] == pytest.approx(window["guessing"], abs=0.02)
    assert window["test_accuracy"] == pytest.approx((1 + 15 / 2) / 16, abs=0.02)


def test_an_answer_that_only_training_meets_has_its_place(unit_module, monkeypatch):
    monkeypatch.setattr(recall, "TEST_EPISODES", 8)
    module = unit_module("""
        def rare(count, length, random):
            tokens = random.integers(2 if count == 8 else 5, size=(count, length))
            return tokens, tokens
    """)
    assert train_recall(RecallConfig(task=f"{module}:rare", steps=2, width=4))["chance"] == 1 / 5


@pytest.mark.slow
def test_a_matrix_learns_it_and_a_unit_with_no_memory_scores_chance():
    learnt = train_recall(RecallConfig("delta", {"size": 4}, pairs=2, steps=150, **TINY))
    assert learnt["accuracy"] > 0.95 and learnt["state_size"] == 4 * 4 + 16
    assert learnt["guessing"] == pytest.approx(1 / 4 + 3 / 4 / 2, abs=0.02)
    blind = train_recall(RecallConfig("ngram", {"words": 1}, pairs=2, steps=50, **TINY))
    assert blind["accuracy"] == pytest.approx(blind["chance"], abs=0.03)


def test_a_record_is_json_and_repeats():
    config = RecallConfig("torch.nn:GRUCell", steps=3, pairs=1, **TINY)
    first, second = (json.loads(json.dumps(train_recall(config))) for _ in range(2))
    assert {**first, "seconds": 0} == {**second, "seconds": 0}
    assert RecallConfig(**first["config"]) == config
    assert first["parameters"] == 3 * (2 * 16 * 16 + 2 * 16)


@pytest.mark.parametrize(("mixed", "trained_on"), [(False, {3}), (True, {0, 1, 2, 3})])
def test_mixed_gaps_shorten_the_training_and_never_the_test(monkeypatch, mixed, trained_on):
    gaps = {TINY["batch_size"]: set(), recall.TEST_EPISODES: set()}

    def counted(task, count, *others):
        tokens, answers = tasks.draw(task, count, *others)
        gaps[count].add(tokens.shape[1] - 3)
        return tokens, answers

    monkeypatch.setattr(recall, "draw", counted)
    record = train_recall(RecallConfig("vrnn", pairs=1, gap=3, steps=30, mixed_gaps=mixed, **TINY))
    assert list(gaps.values()) == [trained_on, {3}]
    assert RecallConfig(**record["config"]).mixed_gaps == mixed


def test_mixed_gaps_takes_no_text_for_a_truth():
    with pytest.raises(InputError, match="true or false, not 'no'"):
        RecallConfig(mixed_gaps="no")


def test_divergence_is_a_result():
    record = train_recall(RecallConfig("lru", lr=1e4, steps=20, **TINY))
    assert record["accuracy"] is None and "not finite" in record["diverged"]


def test_there_are_no_more_pairs_than_keys():
    with pytest.raises(InputError, match="With 32 keys, pairs must be from 1 to 32"):
        RecallConfig(pairs=33)
