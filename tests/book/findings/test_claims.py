"""Curves drawn from the paper's description pass every claim, and each can be made to fail."""

import numpy as np
import pandas as pd
import pytest

from memrnn_lib.book.findings import claims
from memrnn_lib.book.findings.checks import FIRST_ROUND, SECOND_ROUND
from memrnn_lib.book.findings.verdicts import curve_evidence, judge, under

W = pd.Index(range(1, 36), name="window")
BENT, STRAIGHT = np.minimum(W - 1, 14) / 14, (W - 1) / 34


def as_described():
    def unit(scrr, scpr, ecior, icior, cihr):
        columns = {
            "scrr": scrr,
            "scpr": scpr,
            "scfm": scpr,
            "ecior": ecior,
            "icior": icior,
            "cihr": cihr,
        }
        return pd.DataFrame({name: np.broadcast_to(v, 35) for name, v in columns.items()}, W)

    curves = {
        "lstm": unit(0.9 * BENT, 0.6 * BENT, 0.3, 0.1, 0.2 * STRAIGHT),
        "gru": unit(0.88 * BENT, 0.58 * BENT, 0.5 - 0.18 * BENT, 0.12, 0.15 * STRAIGHT),
        "vrnn": unit(0.4 * STRAIGHT, 0.005 * BENT, 0.8, 0.8, 0.01 * STRAIGHT),
    }
    falling = [200, 160, 150, 149, 148, 148, 148]
    sweeps = {"lstm": falling, "gru": falling, "vrnn": [300, 400, 290, 380, 300, 350, 310]}
    return claims.Evidence(
        curves,
        {cell: pd.Series(v, claims.SWEEP, float) for cell, v in sweeps.items()},
        {"lstm": -5.0},
        {cell: pd.Series(0.0, claims.SHORT_BPTTS) for cell in GATED},
    )


GATED, ALL = ("lstm", "gru"), ("lstm", "gru", "vrnn")
SPOILERS = {
    1: [(GATED, "scrr", 0.4 * STRAIGHT)],
    2: [(["vrnn"], "scrr", 0.4 * BENT)],
    3: [(GATED, "scpr", 0.6 * STRAIGHT)],
    4: [(["vrnn"], "scpr", 0.011 * BENT)],
    5: [(ALL, "scfm", 1 - BENT)],
    6: [(["lstm"], "scfm", 0.1), (["vrnn"], "scfm", 0.9)],
    7: [(ALL, "cihr", 0.6)],
    8: [(ALL, "cihr", 0.2 * BENT)],
    9: [(GATED, "icior", 0.6), (["vrnn"], "icior", 0.1)],
    10: [(["gru"], "ecior", 0.1 + 0.5 * BENT)],
    11: [(["vrnn"], "ecior", 0.9 - 0.5 * BENT)],
    12: [(["vrnn"], name, float("ior" not in name)) for name in claims.INDICATORS],
    13: [(["lstm"], name, float("ior" in name)) for name in claims.INDICATORS],
    15: [(GATED, None, [300, 250, 200, 180, 170, 160, 150])],
    16: [(["vrnn"], None, [400, 380, 360, 340, 320, 300, 280])],
    17: [(GATED, name, 1 - STRAIGHT) for name in claims.INDICATORS],
}


def spoilt(*changes):
    found = as_described()
    for cells, column, values in changes:
        for cell in cells:
            if column:
                found.curves[cell][column] = np.broadcast_to(values, 35)
            else:
                found.perplexities[cell][:] = values
    return found


def verdicts(evidence):
    rows = {
        number: {corpus: claims.at_face_value(checks) for corpus, checks in each.items()}
        for number, each in claims.all_checks(evidence).items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").fillna("not claimed")


def test_the_papers_own_description_holds():
    table = verdicts({"ptb": as_described(), "wikitext-2": as_described()})
    # A CIHR that keeps growing (claim 8) cannot also be stable (claim 17).
    assert table.ptb[table.ptb != "holds"].to_dict() == {17: "partly"}
    assert table["wikitext-2"][table["wikitext-2"] != table.ptb].to_dict() == {2: "not claimed"}
    assert verdicts({"ptb": spoilt((GATED, "cihr", BENT))}).ptb[17] == "holds"


def test_a_last_state_no_closer_than_the_wrong_texts_restores_nothing():
    found = spoilt((["lstm"], "ecior", 0.6))
    found.excess_offsets["lstm"] = 0.0
    assert verdicts({"ptb": found}).ptb[18] == "does not hold"


def test_memory_beyond_the_bptt_length_refutes_the_bound():
    found = as_described()
    for rises in found.rises.values():
        rises[:] = 0.011
    assert verdicts({"ptb": found}).ptb[19] == "does not hold"


@pytest.mark.parametrize("number", SPOILERS)
def test_each_verdict_can_flip(number):
    assert verdicts({"ptb": spoilt(*SPOILERS[number])}).ptb[number] == "does not hold"


def test_one_unit_of_two_is_partly():
    assert verdicts({"ptb": spoilt((["gru"], "scpr", STRAIGHT))}).ptb[3] == "partly"


def test_agreement_between_corpora_can_flip():
    def agreement(other):
        return verdicts({"ptb": as_described(), "wikitext-2": other}).ptb[14]

    assert agreement(spoilt(*SPOILERS[4])) == "partly"
    only_sweeps = claims.Evidence({}, spoilt(*SPOILERS[15], *SPOILERS[16]).perplexities)
    assert agreement(only_sweeps) == "does not hold"


def test_a_missing_run_gives_no_verdict():
    found = as_described()
    del found.curves["vrnn"]
    found.perplexities["vrnn"][20] = np.nan
    table = verdicts({"ptb": found}).ptb
    assert table.index[table == "holds"].tolist() == [1, 3, 10, 15, 18, 19]
    assert set(table.drop(17)) == {"holds", "not run"}


def over_seeds(*seeds, rules=SECOND_ROUND, first=0, **recipes):
    by_seed = {number: {"ptb": under(rules, s)} for number, s in enumerate(seeds, first)}
    card = judge(by_seed, {n: {"ptb": r} for n, r in recipes.items()}, rules)
    return {number: each["ptb"] for number, each in card.items()}


def precisions(*highest):
    return [spoilt((["vrnn"], "scpr", value * BENT)) for value in highest]


@pytest.mark.parametrize(
    ("highest", "verdict"),
    [
        ([0.004, 0.005, 0.006], "holds"),
        ([0.019, 0.020, 0.021], "does not hold"),
        ([0.011, 0.034, 0.026], "too few seeds"),
        ([0.011], "does not hold"),
    ],
)
def test_the_interval_decides_and_the_seeds_are_counted(highest, verdict):
    finding = over_seeds(*precisions(*highest))[4]
    assert (finding.verdict, finding.seeds) == (verdict, len(highest))


@pytest.mark.parametrize(
    ("lstm", "gru", "verdict"),
    [
        ("passes", "open", "too few seeds"),
        ("fails", "open", "partly"),
        ("passes", "passes", "holds"),
    ],
)
def test_an_open_check_leaves_a_claim_open_unless_it_is_split_already(lstm, gru, verdict):
    hits = {"passes": (0.2, 0.2), "fails": (0.8, 0.8), "open": (0.2, 0.8)}
    seeds = [
        spoilt((["lstm"], "cihr", a), (["gru"], "cihr", b))
        for a, b in zip(hits[lstm], hits[gru], strict=True)
    ]
    finding = over_seeds(*seeds)[7]
    assert [check.outcome for check in finding.checks] == [lstm, gru, "passes"]
    assert finding.verdict == verdict


@pytest.mark.parametrize(
    ("other", "verdict"), [("every token", "depends on the recipe"), ("sample: PCA", "holds")]
)
def test_only_a_full_size_recipe_can_unsettle_a_verdict(other, verdict):
    good, bad = precisions(0.005, 0.02)
    finding = over_seeds(good, good, ours=good, **{other: bad})[4]
    assert (finding.verdict, finding.recipes) == (verdict, {"ours": True, other: False})


def test_perplexities_are_compared_by_their_logarithms_on_the_seeds_that_have_them():
    seeds = [spoilt((GATED, None, [1, 1, short, 1, 1, 1, 100])) for short in (200, 50, np.nan)]
    for rules, rests_on in ((FIRST_ROUND, "2 seeds"), (SECOND_ROUND, "2 and 3 seeds")):
        rise = over_seeds(*seeds, rules=rules)[15].checks[0].interval
        assert (rise.seeds_in_words, rise.mean) == (rests_on, pytest.approx(0))


def costs(short, full):
    return [spoilt((GATED, None, [1, 1, a, 1, 1, 1, b])) for a, b in zip(short, full, strict=True)]


def test_the_order_of_the_seeds_no_longer_matters():
    short, full = [101, 102, 103, 104], [99, 100, 101, 102]
    for rules, verdicts in ((FIRST_ROUND, {"holds", "undetermined"}), (SECOND_ROUND, {"holds"})):
        orders = (costs(short, order) for order in (full, full[::-1]))
        assert {over_seeds(*seeds, rules=rules)[15].verdict for seeds in orders} == verdicts


def test_fresh_seeds_on_the_other_side_reopen_a_check_and_vague_ones_do_not():
    full = [100, 100.1] * 5
    verdicts = [
        over_seeds(*costs([100] * 8 + fresh, full))[15].verdict
        for fresh in ([106, 106.1], [99, 112])
    ]
    assert verdicts == ["too few seeds", "holds"]
    assert over_seeds(*costs([100] * 8 + [106, 106.1], full), first=-5)[15].verdict == "holds"


def test_a_check_takes_the_seeds_that_lack_only_another_unit():
    seeds = [as_described() for _ in range(5)]
    for found in seeds[3:]:
        del found.curves["vrnn"]
    assert [check.interval.seeds for check in over_seeds(*seeds)[7].checks] == [5, 5, 3]
    assert over_seeds(*seeds)[7].verdict == "holds"
    first = over_seeds(*seeds, rules=FIRST_ROUND)[7]
    assert [check.interval.seeds for check in first.checks] == [3, 3, 3]


def test_a_curve_that_never_leaves_the_floor_does_not_keep_growing():
    found = spoilt((["vrnn"], "cihr", 0.001 * STRAIGHT))
    assert over_seeds(found, rules=FIRST_ROUND)[8].verdict == "holds"
    assert over_seeds(found)[8].verdict == "partly"


def with_rises(rise, margin, one=None):
    """Every network has this rise, except that the first may have another."""
    found = as_described()
    for cell, rises in found.rises.items():
        rises[:] = rise
        if one and cell == "lstm":
            rises[1] = one
        found.ends.update({(cell, k): (v - margin, v + margin) for k, v in rises.items()})
    return found


@pytest.mark.parametrize(("one", "refuted"), [(0.0245, False), (0.026, True)])
def test_a_counter_example_must_allow_for_the_sixteen_tries(one, refuted):
    # Its own interval is ±1 point, and at 1 − 0.05/16 it is 2.955 / 1.96 = 1.51 times as wide.
    finding = over_seeds(with_rises(0, 0.01, one), with_rises(0, 0.01))[19]
    assert (finding.verdict == "does not hold", finding.counter_examples) == (refuted, refuted)


def test_seeds_that_agree_do_not_narrow_an_interval_below_the_texts_own():
    seeds = [with_rises(0.005, 0.01), with_rises(0.005, 0.01)]
    assert over_seeds(*seeds, rules=FIRST_ROUND)[19].verdict == "holds"
    rise = over_seeds(*seeds)[19].checks[0].interval
    assert (rise.low, rise.high) == pytest.approx((-0.005, 0.015))


def test_only_wiggles_that_the_seeds_share_are_a_fluctuation():
    def verdict(*curves):
        return over_seeds(*(spoilt((["vrnn"], None, curve)) for curve in curves))[16].verdict

    up, down = np.array([300, 360] * 3 + [300]), np.array([360, 300] * 3 + [360])
    assert verdict(up, up + 2, up - 2) == "holds"
    assert verdict(up, down, up, down) == verdict(up) == "too few seeds"
    assert verdict(*(np.full(7, 300 + seed) for seed in range(3))) == "does not hold"
    assert verdict(up, up + 2, [*up[:-1], np.inf]) == "too few seeds"


@pytest.mark.parametrize(
    ("gru", "outcome"), [(0.57, "passes"), (0.63, "passes"), (0.7, "open"), (0.9, "fails")]
)
def test_a_gap_counts_whichever_unit_is_ahead(gru, outcome):
    seeds = [spoilt((["gru"], "scfm", (gru + luck) * BENT)) for luck in (-0.01, 0, 0.01)]
    assert over_seeds(*seeds)[6].checks[1].outcome == outcome


def test_the_wrong_text_is_judged_on_the_chance_curves_up_to_35():
    rows = pd.MultiIndex.from_product(
        [["lstm"], range(1, 71), [*claims.INDICATORS, "ecio"]],
        names=["cell", "window", "indicator"],
    )
    table = pd.DataFrame({"value": 0.3, "chance": 0.7}, rows).reset_index()
    right, wrong = (curve_evidence(table, wrong_text) for wrong_text in (False, True))
    assert right.curves["lstm"].index[-1] == 35
    assert (over_seeds(right)[18].verdict, over_seeds(wrong)[18].verdict) == (
        "holds",
        "does not hold",
    )


def test_the_claims_about_the_vrnn_are_those_that_cannot_be_judged_without_it():
    found = as_described()
    del found.curves["vrnn"], found.perplexities["vrnn"]
    given = verdicts({"ptb": found}).ptb.drop(claims.AGREEMENT)
    assert tuple(given.index[given == claims.NOT_RUN]) == claims.ABOUT_THE_VRNN
