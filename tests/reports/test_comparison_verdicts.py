"""What a comparison says of tables whose answer is known."""

import re

import numpy as np
import pytest
from scipy import stats

from memrnn_lib import Comparison
from memrnn_lib.reports.comparison import NO_MEMORY, Ranking
from memrnn_lib.reports.figures.comparisons import during_training
from memrnn_lib.reports.memory_table import as_table
from memrnn_lib.store.formats import csv_text

USUAL = {
    "epoch": 5, "final": True, "status": "measured", "parameters": 1_000, "word_parameters": 500,
    "state_size": 16, "unigram_ppl": 300, "epochs": 8, "max_epochs": 20, "longest_context": 100,
    "corpus": "farm", "token": "word", "text_id": "a", "pasts": 16,
}  # fmt: skip


def seeds(model, bits, own=0, **others):
    return [
        {**USUAL, "model": model, "seed": seed, "valid_ppl": 100 + seed, "bits": each,
         "bits_low": each - own, "bits_high": each + own, **others}
        for seed, each in enumerate(bits)
    ]  # fmt: skip


def made_up(*models):
    return Comparison(as_table([row for rows in models for row in rows]))


LONG, SHORT, SCATTERED = (
    seeds("gru", [20, 21, 22]),
    seeds("vrnn", [4, 5, 6]),
    seeds("lstm", [9, 19, 29]),
)


@pytest.mark.parametrize(
    ("models", "words"),
    [
        ((SHORT, LONG), "GRU remembers more: its past is worth 21 bits, against 5 bits for VRNN, "
         "and its lead of 16 bits (95% interval 13.7 to 18.3, 3 seeds each) is more"),
        ((LONG, SCATTERED), "We cannot tell"),
        ((LONG, SCATTERED, SHORT), "over VRNN is more than luck, but it cannot be told from LSTM"),
        ((LONG[:1], SHORT[:1]), "no verdict"),
        ((LONG,), "no other model"),
        ((SHORT, seeds("gru", [20, 21, 22], bits_high=np.inf)), "at least 21 bits, against 5 bits "
         "for VRNN, and its lead of 16 bits (95% interval 13.7 or more"),
        ((LONG, seeds("vrnn", [4, 5, 6], bits_high=np.inf)), "We cannot tell"),
        ((seeds("gru", [15], own=17, bits_high=np.inf),), "GRU carries an unknown amount of its"),
        ((LONG, seeds("vrnn", [40] * 3, text_id="b")), "not ranked"),
        ((LONG, SHORT, seeds("lstm", [90] * 3, valid_ppl=299)), "GRU remembers more"),
        ((seeds("a", [0.1, 0], own=0.2), seeds("b", [0, 0])), "We found no memory"),
        ((seeds("a", [np.nan], context=9), seeds("b", [np.nan], context=2)), "do not rank"),
        ((seeds("lstm", [90] * 3, valid_ppl=400),), "No model learnt"),
        ((seeds("lstm", [np.nan] * 2, status="diverged"),), "No run finished"),
    ],
)  # fmt: skip
def test_the_conclusion(models, words):
    assert words in str(made_up(*models)).splitlines()[0]


def test_differences_are_welchs_and_one_seed_shows_none():
    found = made_up(LONG, SCATTERED).differences.set_index("measure")
    welch = stats.ttest_ind([20, 21, 22], [9, 19, 29], equal_var=False).confidence_interval()
    assert found.loc["bits", ["low", "high"]].tolist() == pytest.approx(list(welch))
    assert "21 (18.5 to 23.5)" in str(made_up(LONG, SHORT))  # the table has each one's spread
    assert not made_up(LONG, SHORT[:1]).differences.survives.any()


@pytest.mark.parametrize(("own", "low"), [(0, 0.5), (2, -1)])
def test_seeds_that_agree_are_no_surer_than_the_measure(own, low):
    longer = seeds("a", [1] * 3, span=6, span_low=6 - own, span_high=6 + own)
    found = made_up(longer, seeds("b", [1] * 3, span=5)).differences.set_index("measure")
    assert (found.low["span"], found.survives["span"]) == (low, low > 0)


@pytest.mark.parametrize(
    ("other", "caution"),
    [
        ({"parameters": 2_000}, "VRNN has 1,500 weights in its unit, and GRU 500."),
        ({"state_size": 8}, "GRU has a state of 16 numbers, and VRNN one of 8."),
        ({"text_id": "b", "token": "token"}, "VRNN read farm in its own tokens"),
        ({"valid_ppl": 290}, "VRNN predicted hardly better than counting words"),
        ({"epochs": 20}, "VRNN stopped at the limit on epochs"),
        ({"status": "diverged", "note": "Too fast."}, "Training diverged for VRNN."),
        ({"status": "failed", "note": "Out of disk."}, "VRNN: Not measured. Out of disk."),
    ],
)
def test_each_unfairness_has_its_caution(other, caution):
    assert made_up(LONG, SHORT).cautions == []
    (said,) = made_up(LONG, seeds("vrnn", [4, 5, 6], **other)).cautions
    assert caution in said


def test_bits_and_perplexities_of_different_tokens_are_not_compared():
    result = made_up(LONG, seeds("vrnn", [4, 5, 6], text_id="b"))
    assert result.differences.measure.tolist() == []
    assert "predicts the text best" not in str(result)


def test_a_large_models_size_is_written_in_full():
    table = made_up(seeds("a", [4], parameters=124_439_808), seeds("b", [5], parameters=None)).table
    assert ",124439808," in csv_text(table)


def test_two_units_of_one_name_keep_their_modules():
    said = str(made_up(seeds("old:Leaky", [4, 5]), seeds("new:Leaky", [40, 41])))
    assert said.startswith("“new:Leaky” remembers")


@pytest.mark.parametrize(("theirs", "is_ranked"), [(8, True), (22, False), (None, False)])
def test_capacities_compare_only_in_as_many_directions(theirs, is_ranked):
    def holding(model, held, directions):
        ends = {"capacity_low": held - 0.01, "capacity_high": held + 0.01}
        return seeds(model, [4, 5, 6], capacity=held, capacity_directions=directions, **ends)

    found = made_up(holding("lstm", 1.5, 8), holding("gru", 0.2, theirs))
    assert ("capacity" in set(found.differences.measure)) == is_ranked
    assert any("For LSTM" in text and "directions" in text for text in found.cautions) != is_ranked


def test_only_the_bits_rank(tmp_path):
    bolder = seeds("lru", [4, 5, 6], context=48, capacity=9)
    result = made_up(bolder, seeds("gru", [20, 21, 22], context=1, capacity=0.2))
    assert str(result).startswith("GRU remembers more")
    page = (result.write(tmp_path) / "compare.html").read_text(encoding="utf-8")
    assert re.findall("<li>(.*?),", page) == ["GRU carries more than LRU"]
    assert page.index("linear capacity") > page.index("do not rank")


def test_pretrained_models_get_their_intervals_and_no_advice_to_train():
    finished = {"own": 1, "epochs": None, "max_epochs": None}
    said = str(made_up(seeds("hf:a", [20], **finished), seeds("hf:b", [17], **finished)))
    assert "a carries 20 bits (95% interval 19 to 21) and b carries 17 bits (95%" in said
    assert "no verdict" in said
    assert "seeds" not in said
    assert "three seeds" in str(made_up(LONG[:1], SHORT[:1]))


def test_the_next_step_fits_the_verdict():
    assert "--seeds" in str(made_up(LONG, SCATTERED))
    assert "--seeds" not in str(made_up(LONG, SHORT))
    said = str(made_up(LONG, seeds("vrnn", [4, 5, 6], bits_high=np.inf)))
    assert ("--max-context" in said, "--seeds" in said) == (True, False)


def test_any_name_stays_in_the_legend_and_perplexities_are_plain_numbers():
    names = "_base", "gru:v2", "no memory"
    rows = [seeds(name, [1, 2], valid_ppl=5_000 + 900 * i) for i, name in enumerate(names)]
    stages = Ranking(made_up(*rows).table, {}, ()).stages()
    figure = during_training(stages, {"bits": "bits", "valid_ppl": "perplexity"}, NO_MEMORY)
    figure.draw_without_rendering()
    legend = {text.get_text() for text in figure.legends[0].texts}
    assert legend == {"_base", "gru:v2", "“no memory”", "no memory"}
    ticks = [tick.get_text() for tick in figure.axes[1].get_yticklabels(which="both")]
    assert "6000" in ticks
    assert not any("$" in tick for tick in ticks)
