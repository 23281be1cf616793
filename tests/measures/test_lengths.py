from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from memrnn_lib import Advice, advise
from memrnn_lib.measures.profile import context_length, share_kept, stays_within


def test_advice_finds_the_planted_dependency(run, corpus):
    """The verb is predicted from the fourth word back, and from nothing nearer."""
    advice = advise(run, corpus, context_tolerance=0.1)
    assert advice.context_curve.truncated[3] > 0.1
    assert 4 <= advice.context <= 7
    assert f"Starting from nothing, the model needs about {advice.context} " in str(advice)
    assert "characters of context" in str(replace(advice, noun="character"))


def test_rules_on_curves():
    curve = pd.Series([0.5, 0.01, 0.2, 0.04, 0.0], index=[1, 2, 5, 10, 20])
    assert stays_within(curve, 0.05) == 10
    assert stays_within(curve, -1) == np.inf


def test_a_length_comes_with_its_interval():
    rises = pd.Series([0.3, 0.06, 0.04, 0.035], index=[1, 5, 10, 20])
    table = pd.DataFrame({"replaced": rises, "replaced_low": rises - 0.02})
    assert str(context_length(table.assign(replaced_high=rises + 0.02))) == "10 (5 to over 20)"


def test_the_share_kept_is_what_pieces_really_keep():
    norms, bptt = pd.Series(0.9 ** np.arange(100)), 22
    by_place = [norms[: place + 1].sum() / norms.sum() for place in range(bptt)]
    assert share_kept(norms, bptt) == pytest.approx(np.mean(by_place))
    table = pd.DataFrame({"norm": norms, "tail": norms[::-1].cumsum()[::-1] / norms.sum()})
    said = Advice(pd.DataFrame(), table).about_gradient()
    assert "The last 22 steps hold 90%" in said
    assert f"keeps {np.mean(by_place):.0%}" in said


def test_one_lucky_point_does_not_set_the_length():
    rises = pd.Series(0.5 / np.arange(1, 101), np.arange(1, 101))
    rises[80] = 0.06
    assert context_length(pd.DataFrame({"replaced": rises})).mean == 10
    assert stays_within(rises, 0.05) == 81


def test_a_clear_rise_is_not_smoothed_away():
    rises = pd.Series(0.0, np.arange(1, 61))
    rises.loc[50:55] = 0.3

    def length(margin):
        band = {"replaced": rises, "replaced_low": rises - margin, "replaced_high": rises + margin}
        return context_length(pd.DataFrame(band))

    assert length(0.02).estimates == (56, 56, 56)
    assert length(0.2).mean == 1
