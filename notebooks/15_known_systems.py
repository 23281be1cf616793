# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     needs: [weights, systems]
# ---

# %% [markdown]
# # Systems of known memory
#
# A thermometer is tested in melting ice and in boiling water, where the right reading is known
# beforehand. An ordinary network is no use for that, since how much it remembers is the very thing
# that we are asking. So we build systems whose memory we have set ourselves, and ask: **what do the
# indicators read when we know the answer?**
#
# Read [chapter 14](14_chance.ipynb) first.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
indicator = "scfm"  # scrr, scpr, scfm, ecior, icior or cihr

# %% tags=["setup"]
from itertools import pairwise

import numpy as np
import pandas as pd
import seaborn as sns

from memrnn_lib import assess, memory_indicators, over_seeds, plateau
from memrnn_lib.book.chapter import (
    RECORDED,
    checked,
    conclusion,
    label,
    network,
    note_unrecorded,
    say,
    show,
    study,
    tabulate,
    use_book_style,
)
from memrnn_lib.book.experiments import known_orders, share_in_order
from memrnn_lib.book.findings import difference, limited_scores, system_indicators
from memrnn_lib.geometry import INDICATORS, oriented

use_book_style()
p = checked(corpus=corpus, indicator=indicator)

# %% [markdown]
# ## Three machines that hold no secrets
#
# Each of our systems takes the place of a recurrent unit. It reads a word vector $x_t$ at step $t$
# and gives a state $h_t$, but it has no weights to learn.
#
# - The **copy** gives back the word just read: $h_t = x_t$. It remembers nothing.
# - A **delay line** of $d$ steps gives the word from $d$ steps ago: $h_t = x_{t-d}$. To do so it
#   must store $d$ words without loss. Like an LSTM's cell state, that store is not part of $h_t$.
# - An **average** of $L$ words gives the mean of the last $L$. It keeps a trace of each, and blurs
#   them together.
#
# With one number to a word, six steps are enough to see what they do. Before the text begins, we
# count every word as 0.


# %%
def delayed(x: np.ndarray, steps: int) -> np.ndarray:
    return np.concatenate([np.zeros_like(x[:steps]), x[: len(x) - steps]])


x = np.array([0, 6, 0, 0, 3, 0], dtype=float)
print("copy        ", x)
print("delay 2     ", delayed(x, 2))
print("average of 2", (x + delayed(x, 1)) / 2)

# %% [markdown]
# The delay line shows the 6 at step 4, when the copy has long lost it. The average shows half of it
# at step 2, and half again at step 3. Whatever we mean by memory, those two have some and the copy
# has none.
#
# Two more systems have none. **Noise** gives a fresh random state at every step. The **next-word
# oracle** cheats, and gives the word that is about to come, $x_{t+1}$. It knows the future, but
# holds nothing of the past.
#
# ## Predict the score by hand
#
# Take six words in the plane, and a window that holds the last four. Those four are the corners
# of a square of side 4, whose area is 16.

# %%
words = np.array([(-4, 4), (-4, 0), (0, 0), (0, 4), (4, 4), (4, 0)], dtype=float)
for name, states in {"copy": words, "delay 1": delayed(words, 1)}.items():
    scfm = memory_indicators([words[2:]], [states[2:]], windows=4).scfm[4]
    print(f"{name}: SCFM {scfm:.2f}")

# %% [markdown]
# The copy's four states are those same corners, so the two hulls coincide and {term}`SCFM` is 1.
# The delay line is one word behind. Its states are (−4, 0), (0, 0), (0, 4) and (4, 4), a
# parallelogram of area 16, of which the half to the right of the vertical axis lies in the square.
# The overlap is 8, and SCFM is 2 × 8 / (16 + 16) = 0.5.
#
# So storing one word has *halved* the score. Nothing is special about these points. The hulls
# coincide when a window's states are its own words, and a state that holds something older has
# moved away from them.
#
# ## On real text
#
# Now let a system read the validation text, with the word vectors of our trained LSTM. Write your
# own in place of `mine`, which here keeps half of the present word and half of the one three steps
# back. To be quick we flatten the points with {term}`PCA`, and not with t-SNE.

# %%
net = network(p.corpus, "lstm")
x = net.embeddings[net.corpus.valid[:3500]]
x = x[: len(x) // 35 * 35]
shape = (-1, 35, x.shape[1])  # sequences of 35 words

mine = (x + delayed(x, 3)) / 2
for name, h in {"copy": x, "mine": mine}.items():
    table = assess(x.reshape(shape), h.reshape(shape), windows=15, method="pca").table
    row = table.set_index("indicator").loc["scfm"]
    print(f"{name}: SCFM {row.value:.2f}, and {row.chance:.2f} with the wrong text")

# %% [markdown]
# Can you beat the copy? Here are nine systems, each put through t-SNE as a trained network would
# be, which costs even the copy a little. If an indicator measured memory, the first panel would be
# the worst. In the other two, the curves would improve as the delay or the average gets longer.

# %% tags=["hide-input"]
families = {
    "No memory": ["noise", "next-word oracle", "copy"],
    "Delay lines": ["delay 2", "delay 5", "delay 10"],
    "Averages": ["average of 2", "average of 5", "average of 20"],
}
members = pd.Series(families, name="system").explode().rename_axis("family").reset_index()
found, name = study("systems", p.corpus, "lstm"), label(p.indicator)
curves = members.merge(found["chance"].query("indicator == @p.indicator"))
curves = curves.rename(columns={"value": name})[["family", "system", "window", name]]
shades = [shade for hue in ("Greys", "Blues", "Oranges") for shade in sns.color_palette(hue, 4)[1:]]
grid = sns.relplot(
    curves,
    kind="line",
    x="window",
    y=name,
    col="family",
    hue="system",
    style="system",
    palette=shades,
    markers=True,
    markevery=6,
    markeredgewidth=0,
    dashes=False,
    estimator=None,
)
show(
    grid.set_axis_labels("window length W", name),
    f"{name} for nine systems of known memory, on 100 sequences at most.",
    "Three panels of three curves against window length: systems without memory, delay lines, and "
    "moving averages.",
    found.source,
    name="indicator-by-system",
    height=3.5,
)
scores = system_indicators(found)

# %% tags=["remove-input"]
say(source=found.source, copy=scores[p.indicator]["copy"])
with conclusion(scores, "The indicators at W = 15."):
    scfm = scores.scfm
    assert list(scfm.nlargest(2).index) == ["copy", "next-word oracle"]
    assert scfm["delay 2"] > scfm["delay 5"] > scfm["delay 10"]
    assert scfm["average of 2"] > scfm["average of 5"] > scfm["average of 20"]
    say(
        "**The two highest scores go to systems that remember nothing.** At W = 15 the copy's SCFM",
        f"is {scfm['copy']:.2f}, and the oracle's {scfm['next-word oracle']:.2f}. In both of the",
        "other families, more memory scores less. A delay of ten words gets",
        f"{scfm['delay 10']:.2f}, and an average of twenty only {scfm['average of 20']:.2f}, since",
        "averages huddle together and their hull has almost no area.",
    )

# %% [markdown]
# ## Marking all six by one rule
#
# We do not know what *number* a delay line deserves, but we do know some *orders*. A longer delay
# is more memory than a shorter one. So is a longer average. And any delay or average is more than
# none. Each of these gives a list of pairs, with the copy counted as the shortest delay and the
# shortest average. An indicator's mark is the share of pairs that it puts the right way round.
#
# Say that the copy scores 0.1, a short delay 0.3 and a long delay 0.2. That has "copy below short"
# and "copy below long" right, and "short below long" wrong, so the mark is 2/3. Tossing a coin
# would get about 1/2. Here are the real `scores`, at $W = 15$.

# %%
pairs = known_orders()["longer delay"]
right = [scores.scfm[more] > scores.scfm[less] for less, more in pairs]
print(f"SCFM has {sum(right)} of the {len(pairs)} pairs of delays in the right order")

# %% tags=["hide-input"]
excess = found["chance"].query("indicator == 'scfm' and window == 15").set_index("system").excess
marks = share_in_order(oriented(scores).assign(**{"SCFM minus chance": excess}))
assert np.mean(right) == marks["longer delay"]["scfm"]
marks["mean"] = marks.mean(axis=1)
tabulate(
    marks.rename_axis("indicator"),
    "The share of pairs in the right order, at W = 15. A tie counts as wrong, and for ECIOR and "
    "ICIOR lower counts as more memory. The averages are of 2, 5, 10 and 20 words.",
    found.source,
    digits=2,
)

# %% tags=["remove-input"]
with conclusion():
    mean = marks["mean"]
    assert mean.max() < 0.55 and mean[["scrr", "scpr", "scfm", "SCFM minus chance"]].max() < 0.25
    say(
        f"The best of the six has a mean mark of {mean.max():.2f}, as a coin might. The three",
        "coverage scores do far worse than a coin, which means that they run backwards. Taking",
        "away the chance level does not turn SCFM round: the excess, too, rewards a state for",
        "being near the window's words, and the present word is as near as any.",
    )

# %% [markdown]
# The authors define memory as how closely the states keep the *meaning* of the input, and by that
# definition a copy is perfect. A reader who may consult every state of the window does find the
# whole text in a copy's states. But then the remembering is done by whoever keeps the list, and not
# by the unit.
#
# ## A trained network with no memory
#
# The authors could also fairly reply that nobody trains a delay line. An indicator might misjudge
# such toys, and still sort real networks well. So we also trained LSTMs whose memory is known.
# Before each prediction, such a network starts from a blank state and reads only the last $K$
# words. With $K = 1$ it sees the present word alone, and has no memory at all.

# %% tags=["hide-input"]
note_unrecorded("round-2-ngram-indicators")
limited = limited_scores()
networks = limited.pivot_table("value", ["words", "seed", "window"], "indicator", sort=False)
at_15 = networks.xs(15, level="window")[list(INDICATORS)]
own = limited.query("window == 15 and indicator == 'scfm'").set_index(["words", "seed"])
bends = networks.scfm.unstack("window").apply(plateau, axis=1)
by_limit = at_15.assign(excess=own.excess, plateau=bends).groupby("words", sort=False)

rows = {}
for limit, seeds in by_limit:
    gap = over_seeds(seeds.excess).widened(own.loc[limit].assign(value=own.excess[limit]))
    rows[f"K = {limit}"] = {name: over_seeds(seeds[name]).brief(".2f") for name in INDICATORS} | {
        "SCFM minus chance": gap.brief(".3f"),
        "plateau of SCFM": over_seeds(seeds.plateau).brief(".1f"),
        "seeds": str(len(seeds)),
    }
tabulate(
    pd.DataFrame(rows).rename_axis("indicator"),
    "LSTMs that see only their last K words, on Penn Treebank at W = 15. Means over seeds, with "
    "95% intervals. The last column is the full LSTM of the earlier chapters.",
    RECORDED,
)

# %% tags=["remove-input"]
means = by_limit.mean()
say(source=RECORDED, no_memory_scfm=means.scfm.get(1, np.nan))
with conclusion():
    none, five, full = means.loc[1], means.loc[5], means.loc["all"]
    assert none.scfm > 0.7 * full.scfm and abs(none.scrr - full.scrr) < 0.02
    assert none.excess > 0.4 * full.excess and none.plateau > full.plateau
    say(
        f"**A trained network with no memory gets {none.scfm / full.scfm:.0%} of the full LSTM's",
        f"SCFM**: {none.scfm:.2f} against {full.scfm:.2f}. Its recall, SCRR, is just as high. It",
        f"has {none.excess / full.excess:.0%} of the excess over chance, and its curve levels off",
        "*later* than the full network's, as if its memory were the longer one.",
    )
with conclusion():
    # The rule of book/analysis.md: more at K = 20 than at 1, and less at no step.
    turned = {limit: oriented(at_15.loc[limit]) for limit in (1, 5, 20)}
    follow = {
        name
        for name in INDICATORS
        if difference(turned[20][name], turned[1][name]).low > 0
        and all(difference(b[name], a[name]).high >= 0 for a, b in pairwise(turned.values()))
    }
    assert follow == {"scpr", "scfm", "icior", "cihr"}
    beyond = difference(at_15.scfm["all"], at_15.scfm[5])
    assert beyond.low < 0 < beyond.high and five.scfm > none.scfm
    say(
        "There is a point for the paper here too. Among these LSTMs the score is not blind to",
        "memory. Four of the six indicators, all but SCRR and ECIOR, improve from one word to",
        "twenty by [a rule that we fixed beforehand](../book/analysis.md#the-new-experiments).",
        f"But SCFM has reached {five.scfm:.2f} with five words, and these few seeds cannot tell",
        "that from the full network's score. [Chapter 19](19_worth_of_memory.ipynb) shows that the",
        "two are easily told apart by how well they predict.",
    )

# %% [markdown]
# ## The laws of a measure
#
# A few systems are only a few cases. It is safer to say what must hold for *every* system, and then
# try to break it. We ask five things of a measure of memory.
#
# 1. **No memory scores 0**, however the words of the text are related to each other.
# 2. **A known memory scores its size**, be it short or long, often used or seldom.
# 3. **More text narrows the interval, and does not move the value.**
# 4. **Two models that compute the same thing score alike**, however their states are written.
# 5. **Words further back than the measure looked are "not tried"**, and never "not remembered".
#
# Coverage breaks the first two, as we have just seen. [Chapter 16](16_sensitivity.ipynb) tries the
# third, and [chapter 17](17_same_network.ipynb) the fourth. Our own measures must face the same
# laws, and chapters [19](19_worth_of_memory.ipynb) and [21](21_direct_measures.ipynb) say where
# they fall short.
#
# ## What to take away
#
# - Coverage is highest when the states are the words themselves, which takes no memory. On systems
#   built by hand, none of the six indicators does better than a coin.
# - A trained LSTM that sees one word earns most of the full LSTM's score. The rest does go with
#   memory, but nearly all of it is earned by five words.
# - Test a measure where you know the answer, before you believe it where you do not.
#
# ## Exercises

# %% [markdown]
# ```{exercise} Predict the delay line
# :label: ex-known-systems-1
# In a window of 15, how many of a five-step delay line's states are words of that window? At which
# $W$ does it first share any?
# ```

# %% [markdown]
# ```{solution-start} ex-known-systems-1
# :class: dropdown
# ```

# %%
print({W: len(set(range(W)) & set(range(-5, W - 5))) for W in (3, 5, 6, 15)})

# %% [markdown]
# Number the window's words from 0. The states are then the words −5 to $W - 6$, so the two sets
# share $W - 5$ words: ten at $W = 15$, and none until $W = 6$. Up to $W = 5$ the delay line looks
# much like the wrong text, though it forgets nothing. Its curve rises with $W$ because the window
# grows, and not because its memory does.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Rescue the average
# :label: ex-known-systems-2
# The average of 20 words scores almost nothing. Stretch its states away from their mean by
# $\sqrt{20}$, which neither adds to what it holds nor takes from it. What happens to its SCFM, and
# to its chance level?
# ```

# %% [markdown]
# ```{solution-start} ex-known-systems-2
# :class: dropdown
# ```

# %%
average = np.mean([delayed(x, steps) for steps in range(20)], axis=0)
centre = average.mean(axis=0)
for stretch in (1, 20**0.5):
    h = centre + stretch * (average - centre)
    table = assess(x.reshape(shape), h.reshape(shape), windows=15, method="pca").table
    row = table.set_index("indicator").loc["scfm"]
    print(f"stretch {stretch:.1f}: SCFM {row.value:.2f}, chance {row.chance:.2f}")

# %% [markdown]
# Both grow many times over. An average of 20 unrelated words varies $\sqrt{20}$ times less than one
# word does, so its hull was tiny, and the stretch gives it back some area. The memory is exactly
# what it was. What changed is the size of the cloud of states, and that is what the score followed.

# %% [markdown]
# ```{solution-end}
# ```
