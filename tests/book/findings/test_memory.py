"""The tables of measures by unit and seed, against the raw files and on answers that are plain."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from memrnn_lib import TrainingConfig
from memrnn_lib.book.experiments.plan import load_plan
from memrnn_lib.book.experiments.results import find_study
from memrnn_lib.book.experiments.systems import SYSTEMS
from memrnn_lib.book.findings import memory
from memrnn_lib.book.findings.memory import FULL, LIMITS
from memrnn_lib.measures.profile import MemoryProfile
from memrnn_lib.runs.studies import read_tables
from memrnn_lib.store import recorded_dir


def raw(study, cell, **settings):
    return find_study(study, "ptb", TrainingConfig(cell, **settings))


def table(measure, values, limits=LIMITS, luck=(-0.01, 0, 0.01)):
    rows = [
        (k, 8 + seed, measure, value + by, np.nan, np.nan)
        for k, value in zip(limits, values, strict=True)
        for seed, by in enumerate(luck)
    ]
    return pd.DataFrame(rows, columns=["unit", "seed", "measure", "value", "low", "high"])


@pytest.mark.parametrize("system", SYSTEMS[:-1], ids=lambda system: system.name)
def test_the_recorded_systems_score_what_is_known_by_construction(system):
    found = find_study("systems", "ptb", TrainingConfig("lstm"))
    names = "context", "gradient", "read_out_shuffled", "preference_shuffled"
    own = {name: found[name][found[name].system == system.name] for name in names}
    row = MemoryProfile({name: t.drop(columns="system") for name, t in own.items()}).summary()
    assert row.capacity_shuffled == pytest.approx(min(system.reach, 1), abs=0.01)
    assert row.context <= system.reach + 1
    assert 0.9 * (system.reach + 1) <= row.gradient_reach <= system.reach + 1
    if system.family == "delay":
        assert row.preference_shuffled == pytest.approx(1 / 15, abs=0.01)


def test_a_setting_has_every_seeds_measures_but_no_length_from_a_grid():
    found = memory.measured({"gru": TrainingConfig("gru")}, 9).set_index(["seed", "measure"])
    (file,) = recorded_dir().glob("results/indicators/ptb-gru-bptt35-seed4-*.json")
    chance = read_tables(file)["chance"].set_index(["indicator", "window"])
    own = found.loc[(4, "SCFM over chance"), ["value", "low", "high"]]
    assert own.tolist() == chance.loc[("scfm", 9), ["excess", "low", "high"]].tolist()
    assert (4, "context") not in found.index
    held = raw("direct", "gru")["read_out"].held.sum()
    assert found.value[0, "capacity"] == pytest.approx(held, abs=1e-4)
    assert set(found.xs("perplexity", level="measure").index) == set(range(16))


def test_the_networks_that_were_priced_stay_out_of_the_rounds():
    for config in (TrainingConfig("lstm"), memory.limited(5)):
        assert max(job.config.seed for job in memory.jobs_like(config)) < 16


def stored_price(unit, seed, table):
    (file,) = recorded_dir().glob(f"results/price/ptb-{unit}-bptt35-seed{seed}-*.json")
    return read_tables(file)[table]


def test_the_priced_networks_have_the_bits_of_their_own_price_study():
    found = memory.priced().set_index(["unit", "seed", "measure"])
    assert set(found.index.get_level_values("seed")) == {16, 17, 18}
    about = stored_price("vrnn", 17, "price_about").iloc[0]
    own = found.loc[("VRNN at rate 5", 17, "bits"), ["value", "low", "high"]]
    assert about.pasts == 32 and own.tolist() == about[["bits", "bits_low", "bits_high"]].tolist()
    curves = memory.price_tables("price").query("unit == 'gru' and seed == 18")
    assert curves.price.tolist() == stored_price("gru", 18, "price").price.tolist()


def test_a_kind_of_word_is_set_against_the_common_words_of_the_same_network():
    tables = (stored_price("gru", seed, "price_kinds") for seed in (16, 17, 18))
    bands = [table[table["first"] == 9].set_index("kind") for table in tables]
    gaps = [band.price["new"] - band.price["common"] for band in bands]
    found = memory.far_prices().over_common["gru", "new"]
    assert found.values == pytest.approx(gaps)
    assert found.low <= stats.ttest_1samp(gaps, 0).confidence_interval().low + 1e-12
    assert (
        found.mean - found.low >= np.mean([(b.price - b.price_low)["new"] for b in bands]) - 1e-12
    )


def test_an_ablations_cost_is_the_mean_of_every_recorded_lstm():
    jobs = memory.jobs_like(TrainingConfig("lstm"))
    studies = [memory.study_of(job, "direct") or memory.study_of(job, "context") for job in jobs]
    rises = [each["context"].set_index("context").replaced[10] for each in studies if each]
    assert memory.ablation_costs("replaced")[10].values == pytest.approx(rises)


def test_another_column_is_widened_by_its_own_intervals():
    alike = pd.DataFrame({"price": [0.2] * 3, "price_low": 0.1, "price_high": 0.5})
    assert memory.summed_up(alike, "price").estimates == pytest.approx((0.2, 0.1, 0.5))
    assert np.isnan(memory.summed_up(alike[:1], "price").low)


def test_the_limits_are_those_of_the_plan():
    planned = {"round-2-ngram": LIMITS, "round-2-ngram-indicators": memory.LIMITS_WITH_INDICATORS}
    for name, limits in planned.items():
        assert {job.config.cell_args["words"] for job in load_plan([name])} == set(limits)


def test_a_price_is_welchs_against_the_full_lstm():
    runs = table("perplexity", [140, 100], (1, FULL), (-3, 1, 2))
    logs = (np.log(runs.value[runs.unit == unit]) for unit in (1, FULL))
    expected = np.expm1(stats.ttest_ind(*logs, equal_var=False).confidence_interval())
    (price,) = memory.prices(runs).values()
    assert [price.low, price.high] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("perplexities", "enough"),
    [([140, 120, 110, 104, 101, 100], 5), ([140, 104, 110, 104, 101, 100], 5),
     ([140, 120, 110, 104, 101, 106], None), ([140, 120, 110, 104, 101, np.nan], None)],
)  # fmt: skip
def test_words_are_enough_only_if_all_longer_limits_are(perplexities, enough):
    runs = table("perplexity", [*perplexities, 100], (*LIMITS, FULL)).dropna(subset="value")
    assert memory.enough_words(memory.prices(runs), 0.05) == enough
    assert memory.enough_words(memory.prices(runs[runs.seed == runs.seed.min()]), 0.05) is None


@pytest.mark.parametrize(
    ("measure", "values", "limits", "expected"),
    [
        ("word preference", [0, 1, 2, 3, 3, 3], LIMITS, "yes"),
        ("word preference", [0, 2, 1, 3, 3, 3], LIMITS, "no"),
        ("word preference", [1, 1, 1, 1, 1, 1], LIMITS, "no"),
        ("word preference", [0, 1, 2], (1, 5, 20), "not run"),
        ("SCFM", [0, 1, 2], (1, 5, 20), "yes"),
        ("ECIOR", [0, 1, 2], (1, 5, 20), "no"),
        ("ECIOR", [2, 1, 0], (1, 5, 20), "yes"),
    ],
)
def test_a_measure_follows_k_if_it_rises_and_never_falls(measure, values, limits, expected):
    assert memory.follows(table(measure, values, limits), measure) == expected


def test_one_seed_cannot_show_that_a_measure_follows_k():
    assert memory.follows(table("context", LIMITS, luck=[0]), "context") == "too few seeds"


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [([1, 2, 3, 4, 8, 12], "yes"), ([1, 2, 2, 4, 8, 12], "no"), ([1, 2, 3, 6, 8, 12], "no")],
)
def test_a_length_finds_k_if_it_is_exact_up_to_three_and_never_over(lengths, expected):
    assert memory.finds(table("context", lengths, luck=[0, 0]), "context") == expected
    assert memory.finds(table("SCFM", lengths), "SCFM") is None
