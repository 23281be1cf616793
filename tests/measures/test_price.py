"""The price of context, on sources whose memory can be worked out by hand."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn
from torch.nn import functional

from memrnn_lib import ContextPrice, MemrnnError, SampleWarning, context_price, wrap
from memrnn_lib.measures import hedge, read_pasts
from memrnn_lib.measures.sampling import log_chances
from memrnn_lib.tuned.pasts import read_likely_pasts

QUESTION = 4  # the other tokens are the four letters


class Echo(nn.Module):
    """After a question it bets on the letter from `lag` steps before that."""

    def __init__(self, lag, boldness=12.0, tires_at=None):
        super().__init__()
        self.table = nn.Embedding.from_pretrained(torch.eye(5))
        self.lag, self.boldness, self.tires_at = lag, boldness, tires_at

    def forward(self, ids):
        now = self.table(ids)
        then = functional.pad(now, (0, 0, self.lag, 0))[:, : ids.shape[1], :4]
        asked = now[..., 4:]
        scores = torch.cat([self.boldness * asked * then, -1.5 - 30 * asked], dim=2)
        if self.tires_at:
            scores[:, self.tires_at :, 0] += 3
        return scores


def questions(lag, every, length=40_000):
    """Letters at random, with questions that are always answered. Each is worth 2 bits for `lag`
    contexts. Returns the text and that sum for each token."""
    random = np.random.default_rng(lag)
    text = random.integers(4, size=length)
    for at in np.flatnonzero(random.random(length - 1) < 1 / every):
        if at > lag and QUESTION not in (text[at - 1], text[at - lag]):
            text[at : at + 2] = QUESTION, text[at - lag]
    return text, 2 * lag * np.mean(text == QUESTION)


@pytest.fixture(scope="module")
def short_echo():
    text, bits = questions(10, every=8)
    return context_price(Echo(10), text, positions=400, pasts=4), text, bits


def test_the_hedge_is_bayes_rule():
    """Two coins, 90% and 10% heads. After one head the first has nine tenths of the weight."""
    heads_then_tails = np.log([[0.9, 0.1], [0.1, 0.9]])
    np.testing.assert_allclose(np.exp(hedge(heads_then_tails)), [0.5, 0.9 * 0.1 + 0.1 * 0.9])


@pytest.mark.parametrize(
    ("lag", "every", "horizon"), [(10, 8, 64), (40, 200, 64), (150, 20, 256)], ids=str
)
def test_a_known_memory_scores_its_size(lag, every, horizon):
    text, bits = questions(lag, every)
    found = context_price(Echo(lag), text, positions=1_500 if every > 100 else 300, pasts=4)
    row = found.summary()
    assert row.bits == pytest.approx(bits, rel=0.15)
    assert row.bits_low < bits * 1.02 and row.bits_high > bits * 0.98
    assert row.span == pytest.approx(0.9 * lag, rel=0.12)
    assert (row.horizon, found.at_least, found.cautions) == (horizon, False, [])


def test_the_curve_ends_where_the_memory_does(short_echo):
    found, text, _ = short_echo
    two_bits = 2 ** (2 * np.mean(text == QUESTION)) - 1
    assert found.curve.price.loc[:10].mean() == pytest.approx(two_bits, rel=0.15)
    assert found.curve.price.loc[11:].abs().max() < 1e-5


def test_no_memory_scores_nothing_on_a_text_that_has_much():
    torch.manual_seed(0)
    bigram = nn.Sequential(nn.Embedding(5, 3), nn.Linear(3, 5))
    found = context_price(bigram, np.arange(3_000) // 7 % 5, positions=100)
    assert found.predictions.bits.abs().max() < 1e-5
    assert found.summary()[["span", "span_low", "span_high"]].tolist() == [1, 1, 1]
    assert found.needy.empty


def test_a_bolder_bet_on_the_same_memory_scores_no_more(short_echo):
    found, text, _ = short_echo
    bolder = context_price(Echo(10, boldness=40), text, positions=400, pasts=4)
    assert bolder.summary().bits == pytest.approx(found.summary().bits, rel=0.03)


def test_more_cuts_narrow_the_interval_around_the_same_value(short_echo):
    many, text, _ = short_echo
    many, few = many.summary(), context_price(Echo(10), text, positions=50, pasts=4).summary()
    assert few.bits_low < many.bits_low < many.bits_high < few.bits_high


def test_memory_past_the_horizon_makes_the_figures_at_least():
    text, _ = questions(30, every=10)
    found = context_price(Echo(30), text, horizon=16, positions=100, pasts=2)
    assert found.at_least and repr(found).startswith("At least")
    assert found.summary()[["bits_high", "span_high"]].tolist() == [np.inf, np.inf]


def test_a_models_limit_bounds_the_horizon():
    text, _ = questions(30, every=10)
    found = context_price(wrap(Echo(30), max_length=40), text, positions=100, pasts=2)
    assert (found.summary().horizon, found.at_least) == (20, True)
    with pytest.raises(MemrnnError, match="horizon must be from 1 to 39"):
        context_price(wrap(Echo(30), max_length=40), text, horizon=40)


def test_a_model_that_degrades_on_long_text_is_named():
    text, _ = questions(3, every=10)
    with pytest.warns(SampleWarning, match=r"degrades on long text: it predicts \d+% worse"):
        context_price(Echo(3, tires_at=700), text, positions=50, pasts=2)


def test_a_short_text_gets_a_shorter_horizon_or_a_refusal():
    text, _ = questions(3, every=5, length=200)
    with pytest.warns(SampleWarning, match="only contexts up to 25 tokens"):
        assert context_price(Echo(3), text).summary().horizon == 25
    with pytest.raises(MemrnnError, match="The text has 60 tokens"):
        context_price(Echo(3), text[:60])


@pytest.mark.filterwarnings("ignore:The model degrades")
def test_no_other_past_overlaps_the_passage():
    """No token of this text repeats, so a row that holds one twice holds an overlap."""

    class Repeats(nn.Module):
        def __init__(self):
            super().__init__()
            self.table = nn.Embedding(600, 1)

        def forward(self, ids):
            return 5.0 * functional.one_hot(ids, 600).cummax(dim=1).values

    seen = []
    model = wrap(Repeats())
    read = model.losses
    model.losses = lambda ids, steps: seen.append(ids) or read(ids, steps)
    context_price(model, np.arange(600), horizon=8, positions=40, pasts=4)
    assert all(len(set(row)) == len(row) for ids in seen for row in ids.tolist())


def test_a_rare_memory_beside_a_frequent_one_shows_in_the_tokens_that_need_it():
    class Both(Echo):
        def forward(self, ids):
            """Letters tend to repeat the last but one. Token 6 follows 5 if 5 came 30 before."""
            now = functional.one_hot(ids, 7).float()
            two, far = (functional.pad(now, (0, 0, n, 0))[:, : ids.shape[1]] for n in (1, 30))
            return 4 * two * (torch.arange(7) < 4) + (10 * far[..., 5:6] - 4) * torch.eye(7)[6]

    random = np.random.default_rng(0)
    text = random.integers(4, size=40_000)
    for at in np.flatnonzero(random.random(len(text)) < 0.95)[2:]:
        text[at] = text[at - 2]
    marks = np.arange(100, len(text) - 100, 900) + random.integers(50, size=45)
    text[marks], text[marks + 31] = 5, 6
    found = context_price(Both(1), text, horizon=32, positions=4_000, pasts=2)
    assert found.summary().span < 30
    assert found.needy.token[0] == 6 and found.needy.price[0] > 10


def test_the_predictions_add_up_to_the_bits_and_name_their_tokens(short_echo):
    found, text, _ = short_echo
    rows = found.predictions
    assert rows.bits.sum() / 400 == pytest.approx(found.summary().bits)
    assert (text[rows.position] == rows.token).all()
    near = rows.context <= 10
    answers = found.by(pd.Series(text[rows.position - 1] == QUESTION).where(near))
    assert answers.price[True] == pytest.approx(3, rel=0.1)  # four letters, where there was one
    assert abs(answers.price[False]) < 0.01


def test_the_stored_tables_give_the_same_summary_and_hold_no_passage(short_echo):
    found = short_echo[0]
    tables = found.to_tables()
    assert ContextPrice.from_tables(tables).summary().equals(found.summary())
    assert not any("position" in table for table in tables.values())
    assert found.settling.pasts.tolist() == [1, 2, 4]


def test_stopping_unlikely_pasts_hardly_changes_the_hedge(run, corpus):
    model, text = wrap(run.model), corpus.train.astype(np.int64)
    random = np.random.default_rng(0)
    pasts = text[random.integers(3_000, size=(60, 8, 1)) + np.arange(12)]
    passages = text[random.integers(3_000, size=(60, 1)) + np.arange(51)]
    with model.evaluating():
        plain = read_pasts(model, pasts, passages)
        tuned = read_likely_pasts(partial(log_chances, model), pasts, passages)
    np.testing.assert_allclose(tuned[:, 0], plain[:, 0], atol=1e-4)
    np.testing.assert_allclose(tuned[..., :6], plain[..., :6], atol=1e-4)
    assert np.abs(hedge(tuned) - hedge(plain)).sum(axis=1).mean() < 0.02
