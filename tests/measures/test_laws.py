"""The laws that a measure of memory must obey, on random systems and random inputs.

Where a plainer measure breaks a law, the test shows that too, so that it is known to bite.
"""

import numpy as np
import pytest
import torch
from scipy.signal import lfilter
from torch import nn

from memrnn_lib import context_use, gradient_decay, memory_capacity, read_out, word_preference
from memrnn_lib.book.experiments.filters import Filter, states_of
from memrnn_lib.measures.profile import context_length, gradient_length, profile_of
from memrnn_lib.training.model import TiedModel

pytestmark = pytest.mark.filterwarnings("error::memrnn_lib.SampleWarning")
WORDS, WIDTH = 30, 4


@pytest.fixture(params=range(3))
def random(request):
    torch.manual_seed(request.param)
    return np.random.default_rng(request.param)


def series(kind, random, shape=(40, 150, 2)):
    noise, steps = random.normal(size=shape), np.arange(shape[1])[:, None]
    if kind == "smooth":
        return lfilter([1], [1, -random.uniform(0.8, 0.97)], noise, axis=1)
    if kind == "seasonal":
        phases = random.uniform(0, 7, (shape[0], 1, shape[2]))
        return np.sin(steps * random.uniform(0.2, 0.9, shape[2]) + phases) + 0.05 * noise
    if kind == "bursts":
        return noise * np.exp(lfilter([0.2], [1, -0.95], random.normal(size=shape), axis=1))
    return noise


KINDS = pytest.mark.parametrize("kind", ["white", "smooth", "seasonal", "bursts"])


def line(inputs, lags):
    padded = np.pad(inputs, ((0, 0), (max(lags), 0), (0, 0)))
    return np.dstack([padded[:, max(lags) - k :][:, : inputs.shape[1]] for k in lags])


def network(inputs, random, units=5, squash=np.tanh):
    weights = random.uniform(0.4, 0.7) * np.linalg.qr(random.normal(size=(units, units)))[0]
    states = inputs @ random.normal(size=(inputs.shape[2], units)) / inputs.std()
    for t in range(inputs.shape[1]):
        states[:, t] = squash(states[:, t] + (t > 0) * states[:, t - 1] @ weights)
    return states


def mixing(random, width):
    """An invertible map that turns, and stretches by up to a hundred either way."""
    return np.linalg.qr(random.normal(size=(width, width)))[0] * 10 ** random.uniform(-2, 2, width)


def text(random, shape=(60, 100), topics=False):
    """Token ids and their vectors. With topics, each sequence keeps to a part of the words."""
    ids = random.integers(10 if topics else WORDS, size=shape)
    ids += topics * random.integers(WORDS - 9, size=(shape[0], 1))
    return ids, random.normal(size=(WORDS, 12))[ids]


def around(unit):
    model = TiedModel(WORDS, "lstm", WIDTH)
    nn.init.normal_(model.embedding.weight)
    model.unit = unit
    return model.eval()


def tokens_for(random, count=1200):
    return random.integers(3, size=count).cumsum() % WORDS  # each word gives away the one before


class Disguised(nn.Module):
    """Computes what `unit` does, but hands on its state mixed and shifted."""

    def __init__(self, unit, random):
        super().__init__()
        turn = np.linalg.qr(random.normal(size=(WIDTH, WIDTH)))[0]
        self.unit, self.mix = unit, torch.tensor(turn / random.uniform(20, 50, WIDTH)).float()

    def forward(self, inputs, state=None):
        plain = None if state is None else (state - 0.01) @ self.mix.inverse()
        outputs, state = self.unit(inputs, plain)
        return outputs, state @ self.mix + 0.01


# No memory scores 0, whatever the input's own correlations.


@KINDS
def test_no_memory_has_no_capacity(kind, random):
    inputs = series(kind, random)
    states = np.tanh(inputs @ random.normal(size=(2, 8)) / inputs.std())
    found = memory_capacity(inputs, states)
    if kind == "seasonal":  # not Gaussian, so a bent input tells more of the past than the input
        assert found < 0.25 and found == pytest.approx(found.no_memory, abs=0.03)
        assert memory_capacity(inputs, inputs @ random.normal(size=(2, 8))) < 1e-6
    else:
        assert found.low < 0.005 and found < 0.05
    if kind in ("smooth", "seasonal"):
        assert read_out(inputs, states).r2[1:].sum() > 1  # Jaeger's sum would credit it


def test_no_memory_prefers_no_word(random):
    ids, inputs = text(random, topics=True)
    assert (word_preference(inputs, np.tanh(inputs), ids).preference == 0).all()
    table = word_preference(inputs, inputs + random.normal(size=inputs.shape), ids)
    assert ((table.low <= 0) & (table.high >= 0)).mean() >= 0.85
    assert np.mean(np.sign((inputs * np.roll(inputs, 1, 1)).sum(2))) > 0.03  # without a twin


def test_no_memory_uses_one_word(random):
    model, tokens = around(Filter([1.0])), tokens_for(random)
    assert (context_use(model, tokens, range(1, 6), 30).replaced == 0).all()
    assert gradient_length(gradient_decay(model, tokens, 10, 9, at="input")).mean == 1


# A delay line of d steps scores d, for smooth and seasonal input too.


@KINDS
def test_a_line_holds_its_length(kind, random):
    inputs, steps = series(kind, random), int(random.integers(1, 9))
    table = read_out(inputs, line(inputs, range(steps + 1)))
    assert table.held.sum() == pytest.approx(steps, abs=1e-4)
    assert table.held[steps + 1 :].abs().max() < 1e-4
    if kind == "seasonal":
        assert table.gain.sum() > steps + 1  # lag by lag, the count is wrong


def test_preference_finds_a_delay(random):
    (ids, inputs), lag = text(random), int(random.integers(1, 20))
    table = word_preference(inputs, line(inputs, [lag]), ids)
    assert table.preference[lag] > 0.9 > 0.1 > table.preference.drop(lag).abs().max()
    assert table.chance.abs().max() < 0.1


def test_context_and_gradient_find_a_delay_to_the_word(random):
    lag, tokens = int(random.integers(26, 60)), tokens_for(random)
    model = around(Filter([0.0] * lag + [3.0]))
    echo = np.resize(random.integers(WORDS, size=lag + 1), len(tokens))
    model.embedding.weight.data = nn.functional.normalize(model.embedding.weight.data)
    assert context_length(context_use(model, echo, positions=100)).mean == lag + 1
    assert gradient_length(gradient_decay(model, tokens, 130, 5, at="input")).mean == lag + 1


# A memory scores its size, be it long, rare or nonlinear. Where a measure is blind, we show that.

QUESTION = 2  # tokens 0 and 1 are bits


class Parity(nn.Module):
    """After a question, it bets on the parity of the bits at these lags: of one, that is a copy."""

    def __init__(self, lags, boldness):
        super().__init__()
        self.table = nn.Embedding.from_pretrained(torch.tensor([[1.0, 0], [-1, 0], [0, 1]]))
        self.lags, self.boldness, self.has_smooth_gate = lags, boldness, False

    def forward(self, ids):
        sign, asked = self.table(ids).unbind(2)
        asked = asked if self.has_smooth_gate else asked.detach()
        earlier = [nn.functional.pad(sign, (lag, 0))[:, : ids.shape[1]] for lag in self.lags]
        bet = self.boldness * asked * torch.stack(earlier).prod(0)
        return torch.stack([bet, -bet, -2 - 20 * asked], dim=2)


def quiz(lags, every, boldness=2.5):
    """The model, its text, and the bits: each answer loses one in each context too short."""
    random = np.random.default_rng(every)
    tokens = random.integers(2, size=30_000)
    for at in np.flatnonzero(random.random(len(tokens) - 1) < 1 / every):
        if at > max(lags) and QUESTION not in tokens[at - np.array([1, *lags])]:
            tokens[at : at + 2] = QUESTION, tokens[at - np.array(lags)].sum() % 2
    return Parity(lags, boldness), tokens, max(lags) * np.mean(tokens == QUESTION)


@pytest.mark.parametrize("lags", [[230], [3, 9]], ids=["long", "nonlinear"])
def test_the_measures_of_use_find_a_memory(lags):
    model, tokens, bits = quiz(lags, every=6)
    found = profile_of(model, tokens, measures=["price", "context", "gradient"], positions=400)
    row, length = found.summary(), max(lags) + 1
    assert row.bits == pytest.approx(bits, rel=0.2)
    assert row.span == pytest.approx(0.9 * max(lags), rel=0.15)
    assert row.context == row.gradient_reach == length


def test_context_and_gradient_look_past_their_usual_lengths_by_themselves():
    model, tokens, _ = quiz([230], every=6)
    assert context_length(context_use(model, tokens, positions=200)).mean == 231
    assert gradient_length(gradient_decay(model, tokens, positions=100)).mean == 231


def test_a_memory_a_little_past_the_usual_lengths_is_more_than_was_tried():
    model, tokens, _ = quiz([110], every=6)
    row = profile_of(model, tokens, measures=["context", "gradient"], positions=800).summary()
    assert row.context == row.gradient_reach == np.inf


def test_the_price_and_the_gradient_find_a_rare_memory_and_the_context_does_not():
    model, tokens, bits = quiz([30], every=100)
    found = profile_of(model, tokens, measures=["price", "context", "gradient"], max_context=32)
    row = found.summary()
    assert row.bits == pytest.approx(bits, rel=0.2) and row.span == pytest.approx(27, abs=3)
    assert row.gradient_reach == 31
    assert row.context == 1 and found.curve("context").replaced_low.loc[:30].mean() > 0


def test_a_steep_slope_at_the_present_token_hides_a_memory_from_the_gradients_reach():
    model, tokens, _ = quiz([30], every=6)
    assert gradient_length(gradient_decay(model, tokens, 80, 100)).mean == 31
    model.has_smooth_gate = True  # the same predictions
    assert gradient_length(gradient_decay(model, tokens, 80, 100)).mean == 1


def test_the_context_rewards_a_bolder_bet_and_the_price_does_not():
    model, tokens, bits = quiz([30], every=100, boldness=25)
    row = profile_of(model, tokens, measures=["price", "context"], max_context=32).summary()
    assert row.context == 31 and row.bits == pytest.approx(bits, rel=0.2)


@pytest.mark.parametrize("kind", ["white", "smooth"])
def test_capacity_finds_a_long_delay(kind):
    inputs = series(kind, np.random.default_rng(0), (8, 900, 1))
    found = memory_capacity(inputs, line(inputs, [170]))
    assert found == pytest.approx(1, abs=0.01) and found.lags > 170 and not found.at_least


def test_what_was_not_tried_is_stated():
    ids, inputs = text(np.random.default_rng(0), (10, 400))
    states = line(inputs, [120])
    assert word_preference(inputs, states, ids).index[-1] == 50
    assert word_preference(inputs, states, ids, 125).preference.idxmax() == 120
    found = memory_capacity(inputs, states, 30)
    assert found < 0.02 and found.lags == 30


def test_what_is_held_of_rare_events_counts_by_its_share_of_the_input():
    random = np.random.default_rng(0)
    ids, inputs = text(random, (200, 100))
    kept_now_and_then = line(inputs, [5]) * (random.random((200, 100, 1)) < 0.05)
    assert memory_capacity(inputs, kept_now_and_then, 6) == pytest.approx(0.05, abs=0.01)
    table = word_preference(inputs, kept_now_and_then, ids, 6)
    assert table.preference[5] == pytest.approx(0.09, abs=0.02)  # if either twin kept it
    spikes = 1.0 * (random.random((20, 500, 1)) < 0.01)
    assert memory_capacity(spikes, line(spikes, [5])) == pytest.approx(1, abs=0.01)


def test_capacity_and_preference_are_blind_to_a_product_of_earlier_inputs():
    ids = np.random.default_rng(0).integers(2, size=(40, 200))
    signs = 1.0 - 2 * ids[..., None]
    parity = line(signs, [3]) * line(signs, [9])
    assert memory_capacity(signs, parity).low == 0
    assert word_preference(signs, parity, ids, 12).preference.abs().max() < 0.05


# A score never exceeds what the state can hold: its rank over the input's.


@KINDS
def test_capacity_stays_within_the_rank(kind, random):
    inputs, units = series(kind, random), int(random.integers(1, 7))
    for squash in (np.tanh, np.positive):
        states = network(inputs, random, units, squash) @ random.normal(size=(units, 9))
        assert memory_capacity(inputs, states) <= units / 2 + 1e-4
    assert memory_capacity(inputs, states) == pytest.approx(units / 2, abs=0.02)  # linear fills it


def test_rare_words_do_not_lift_capacity_over_the_rank(random):
    inputs = np.eye(40)[random.zipf(2, (30, 100)) % 40]
    assert 0.7 < memory_capacity(inputs, line(inputs, [1]), 3) <= 1 + 1e-4


# More text narrows the interval and does not move the value.


def agree_and_narrow(little, much):
    """Each is (value, low, high), from samples of which one is 16 times the other."""
    margins = [(high - low) / 2 for _, low, high in (little, much)]
    return abs(little[0] - much[0]) < 1.5 * margins[0] and 0 < margins[1] < margins[0] / 2


def test_more_text_for_capacity(random):
    inputs = series("smooth", random, (160, 150, 2))
    states = network(inputs, random, 12) + 0.3 * random.normal(size=(160, 150, 12))
    found = [memory_capacity(inputs[:count], states[:count]) for count in (10, 160)]
    assert agree_and_narrow(*((each, each.low, each.high) for each in found))


def test_more_text_for_preference(random):
    ids, inputs = text(random, (320, 60))
    states = line(inputs, [1]) + 5 * random.normal(size=inputs.shape)
    found = [word_preference(inputs[:n], states[:n], ids[:n], 1) for n in (20, 320)]
    assert agree_and_narrow(
        *(table.loc[1, ["preference", "low", "high"]].values for table in found)
    )


def test_more_places_for_context_and_gradient(random):
    model, tokens = around(nn.GRU(WIDTH, WIDTH)), tokens_for(random, 4000)
    rises = [context_use(model, tokens, [1], n).filter(like="replaced").loc[1] for n in (50, 800)]
    assert agree_and_narrow(*(row.values for row in rises))
    tails = [gradient_decay(model, tokens, 8, n, at="input").filter(like="tail") for n in (50, 800)]
    assert agree_and_narrow(*(table.loc[1].values for table in tails))


# Two networks that compute the same function score the same.


@KINDS
def test_capacity_ignores_how_the_state_is_written(kind, random):
    inputs = series(kind, random)
    states = network(inputs, random)
    other = states @ mixing(random, 5) + 100 * random.normal(size=5)
    np.testing.assert_allclose(read_out(inputs, other), read_out(inputs, states), atol=1e-4)


def test_preference_ignores_the_place_and_size_of_states_and_words(random):
    ids, inputs = text(random)
    states, turn = line(inputs, [1]) + np.tanh(line(inputs, [3])), np.linalg.qr(inputs[0, :12])[0]
    moved = (inputs + random.normal(size=12)) @ turn, (7 * states - 3) @ turn
    plain = word_preference(inputs, states, ids, 4)
    np.testing.assert_allclose(word_preference(*moved, ids, 4), plain, atol=0.01)


def test_context_and_gradient_ignore_how_the_state_is_written(random):
    plain, tokens = around(nn.GRU(WIDTH, WIDTH)), tokens_for(random)
    other = around(Disguised(plain.unit, random))
    other.embedding = plain.embedding

    def agree(measure, *arguments, **options):
        tables = (measure(model, tokens, *arguments, 20, **options) for model in (plain, other))
        return np.allclose(*tables, rtol=1e-3, atol=1e-4)

    assert agree(context_use, [1, 2, 4]) and agree(gradient_decay, 12, at="input")
    assert not agree(gradient_decay, 12, at="state")


# Mixing the input's channels changes nothing.


@KINDS
def test_capacity_ignores_how_the_input_is_written(kind, random):
    inputs = series(kind, random)
    states = network(inputs, random)
    other = np.dstack([inputs @ mixing(random, 2) + 50, inputs.sum(axis=2)])
    np.testing.assert_allclose(read_out(other, states), read_out(inputs, states), atol=1e-4)


def test_context_and_gradient_ignore_a_turn_of_the_words(random):
    """The gradient is a length among the word vectors, so they may be turned but not stretched."""
    plain, tokens = around(Filter(random.normal(size=5).tolist())), tokens_for(random)
    other, turn = around(plain.unit), torch.linalg.qr(torch.randn(WIDTH, WIDTH))[0]
    other.embedding.weight.data = plain.embedding.weight.data @ turn
    for measure, options in (context_use, {"contexts": [1, 3]}), (gradient_decay, {"at": "input"}):
        tables = (measure(model, tokens, positions=20, **options) for model in (plain, other))
        np.testing.assert_allclose(*tables, rtol=1e-3, atol=1e-4)


# A 95% interval covers the truth about 95% of the time.


def covers_capacity(seed, kind, noise):
    """The state is the last input, in noise. Its R² given the present input is known."""
    random, keep = np.random.default_rng(seed), {"white": 0, "smooth": 0.9}[kind]
    inputs = lfilter([np.sqrt(1 - keep**2)], [1, -keep], random.normal(size=(15, 130, 2)), axis=1)
    states = line(inputs, [1]) + noise * random.normal(size=inputs.shape)
    found = memory_capacity(inputs[:, 50:], states[:, 50:], 5)
    return found.low <= (1 - keep**2) / (1 - keep**2 + noise**2) <= found.high


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "noise"), [("white", 0.3), ("white", 3), ("smooth", 0.5)])
def test_the_capacitys_interval_covers_the_truth(kind, noise):
    assert 0.9 <= np.mean([covers_capacity(seed, kind, noise) for seed in range(100)]) <= 0.99


@pytest.mark.slow
def test_the_preferences_interval_covers_the_truth_when_topics_tie_pairs_together():
    vectors, found = np.random.default_rng(0).normal(size=(WORDS, 12)), []
    for seed in range(100):
        ids = text(np.random.default_rng(seed), (80, 25), topics=True)[0]
        inputs = vectors[ids]
        states = states_of(Filter([1.0] * 8), inputs.reshape(-1, 12)).reshape(inputs.shape)
        found.append(word_preference(inputs, states, ids, 10).iloc[-1])
    truth = np.mean([row.preference for row in found])
    assert 0.9 <= np.mean([row.low <= truth <= row.high for row in found]) <= 0.99
