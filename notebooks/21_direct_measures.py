# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     needs: [direct, weights]
# ---

# %% [markdown]
# # Three more measures, and where each is blind
#
# The {term}`price` says what a memory is worth. Three older methods ask other things of it. How far
# back can a change in the text still *affect* a prediction? How far back could the network *learn*
# from a mistake? And what does its state *hold*, whether it uses it or not? You will meet all three
# in the literature, and in this library's reports. Each is sound for its own question, and
# **misleads if it is read as the amount of memory**.
#
# Read chapters [15](15_known_systems.ipynb) and [19](19_worth_of_memory.ipynb) first.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cells = ["lstm", "gru", "vrnn"]  # the units to compare; the first is measured live
context_tolerance = 0.05  # the rise in perplexity that counts as none
gradient_tolerance = 0.1  # the share of the gradient that counts as none
model_seed = 0  # which trained network; any but 0 must be trained first

# %% tags=["setup"]
from dataclasses import replace

import numpy as np
import pandas as pd
import seaborn as sns
import torch

from memrnn_lib import (
    MemoryProfile,
    TiedModel,
    TrainingConfig,
    collect_states,
    connectivity,
    context_price,
    context_use,
    gradient_decay,
    memory_capacity,
    read_out,
)
from memrnn_lib.book.chapter import (
    RECORDED,
    bands,
    checked,
    colours,
    conclusion,
    network,
    note_unrecorded,
    say,
    seeds_of,
    show,
    study,
    tabulate,
    use_book_style,
    widgets,
    with_vrnn_at_5,
)
from memrnn_lib.book.experiments import find_study, share_in_order
from memrnn_lib.book.figures import FIRST_SENTENCE, words_of
from memrnn_lib.book.findings import (
    FULL,
    LIMITS,
    PAPERS_MEASURES,
    finds,
    follows,
    known_memories,
    means_table,
)
from memrnn_lib.corpus import END_OF_LINE
from memrnn_lib.measures import QUANTITIES, STRICT_TOLERANCE

use_book_style()
p = checked(
    corpus=corpus,
    cells=cells,
    context_tolerance=context_tolerance,
    gradient_tolerance=gradient_tolerance,
    model_seed=model_seed,
)


def profile_from(tables: dict[str, pd.DataFrame]) -> MemoryProfile:
    tolerances = {"context_tolerance": p.context_tolerance}
    tolerances["gradient_tolerance"] = p.gradient_tolerance
    return replace(MemoryProfile.from_tables(tables), **tolerances)


units = with_vrnn_at_5(p.corpus, p.cells, p.model_seed)
nets = [network(p.corpus, unit, p.model_seed) for unit in units]
found = {unit: study("direct", p.corpus, unit, p.model_seed) for unit in units}
profiles = {unit: profile_from(results.tables) for unit, results in found.items()}
net, source = nets[0], found[units[0]].source
one_each = f"One network for each unit ({seeds_of(units, p.model_seed)})"

# %% [markdown]
# ## A unit that we can solve by hand
#
# Take a state of one number, which keeps half of itself and adds the input:
# $h_t = \tfrac12 h_{t-1} + x_t$. Feed this *leaky sum* the inputs 8, 4 and 2. Its states are 8,
# then 4 + 4 = 8, then 4 + 2 = 6. Written out in full, the last state is
#
# $$
# h_3 = 2 + \tfrac12 \times 4 + \tfrac14 \times 8 = 6 .
# $$
#
# The present input, at {term}`lag` 0, counts fully, and the weight halves with each step back.
#
# ## Context: spoil the past
#
# Keep the leaky sum's last two inputs, and replace the 8 by a 0. The state falls from 6 to 4. So
# the unit is affected by what lay beyond those two, and we have found that out without looking
# inside it. Such a test is called an {term}`ablation`.
#
# For a language model we leave the last $k$ words intact, put other text before them, and see how
# much the perplexity rises {cite:p}`khandelwal2018`. This is the replacing of chapter 19, which
# overstates what memory is worth. But it is cheap, and where the rise ends, the past has stopped
# mattering. A model's {term}`context` is the $k$ from which the rise stays within some
# {term}`tolerance`. With no memory that is 1.

# %%
model, text, contexts = net.run.model, net.corpus.valid, [1, 2, 5, 10, 20]
rises = context_use(model, text, contexts, positions=200)

# %% tags=["hide-input"]
percent = rises.map("{:z.0%}".format).rename_axis("k")
percent["replaced"] += " (" + percent.replaced_low + " to " + percent.replaced_high + ")"
tabulate(
    percent[["replaced", "truncated", "shuffled"]],
    f"The {net.name}'s rise in perplexity with k words left intact, at {rises.places.max()} places "
    "in the text. The first column has its 95% interval; the others are as rough.",
)

# %% [markdown]
# *Truncated* drops the earlier words, so that the network starts from a state of zeros. The length
# that it gives is the *context from nothing*. *Shuffled* puts them in random order, and gives the
# *context in order*. Here is the first column again, measured at thousands of places.

# %% tags=["hide-input"]
curves = pd.concat({unit: each.curve("context") for unit, each in profiles.items()}, names=["unit"])
names = {"replaced": "rise", "replaced_low": "low", "replaced_high": "high"}
curves = curves[list(names)].rename(columns=names).reset_index()
palette = colours(curves.unit)
axes = sns.lineplot(
    curves, x="context", y="rise", hue="unit", style="unit", palette=palette, estimator=None
)
bands(axes, curves, "context", "unit", palette)
axes.axhline(p.context_tolerance, color="grey", linewidth=1, label="tolerance")
axes.axhline(0, color="black", linewidth=1, label="no memory")
axes.set(xlim=(0, 60), ylim=(-0.02, 0.4), xlabel="words left intact", ylabel="rise in perplexity")
axes.yaxis.set_major_formatter("{x:.0%}")
show(
    axes,
    f"The cost of replacing all but the last words. {one_each}; bands are 95% intervals.",
    "For each unit, the rise in perplexity falls towards zero as more words are left intact.",
    source,
    name="rise-by-context",
    table=curves,
    height=3.4,
)

# %% tags=["remove-input"]
scores = pd.DataFrame({unit: each.summary() for unit, each in profiles.items()}).T
usual = profiles[units[0]].interval("context")
strict = replace(profiles[units[0]], context_tolerance=STRICT_TOLERANCE).interval("context")
with conclusion():
    at_one = profiles[units[0]].curve("context").replaced[1]
    assert rises.replaced_low[1] < at_one < rises.replaced_high[1] and at_one > 0.4
    assert 1.5 * usual.mean < strict.mean < np.inf
    say(
        f"This {net.name}'s curve starts above the figure, at {at_one:.0%}, inside the table's",
        f"rough interval. It passes under the grey line at {usual.mean} words. Lower the line to",
        f"{STRICT_TOLERANCE:.0%}, and its context is {strict.mean}. A word's effect fades slowly,",
        "so a length means nothing without its tolerance.",
    )

# %% [markdown]
# ## Gradient: nudge the past
#
# Nudge the leaky sum's input at lag 2 by 1, and its state moves by ¼. That slope is the
# {term}`gradient`. For a network we take the loss $\ell_t$ at one word, and measure the size of its
# gradient at the word vector $k$ steps earlier, after {cite:t}`aicher2019`:
#
# $$
# g_k = \text{mean of } \left\lVert \frac{\partial \ell_t}{\partial x_{t-k}} \right\rVert .
# $$
#
# Training learns from this same backward signal, so where it has died away a word can teach the
# network nothing. To get one length, we ask what share of the sum of the $g_k$ lies at each lag or
# further back. For the leaky sum this *tail* is ½ at lag 1, ¼ at lag 2, and so on. The
# {term}`gradient's reach` is the first lag whose tail is a tenth or less, which makes it 4 for the
# leaky sum, and 1 with no memory. The library calls $g_k$ the `norm`.

# %%
slopes = gradient_decay(model, text, max_lag=80, positions=100, at="input")
print(slopes[["norm", "tail"]].iloc[:41:8].round(2))

# %% [markdown]
# We take the gradient at the inputs, and not at the earlier states, because a unit may keep its
# state on any scale that it likes. The last exercise shows how that would change the reach.
#
# The same slopes, for one prediction, show which words it leans on {cite:p}`madsen2019`.

# %% tags=["remove-input"]
ids = net.corpus.encode([END_OF_LINE, *words_of(FIRST_SENTENCE, net.corpus)])
readings = {each.unit: connectivity(each.run.model, ids) for each in nets}
widgets.memory([net.corpus.vocabulary[token] for token in ids[1:]], readings)

# %% [markdown]
# ## Capacity: read the past back
#
# A network might hold a word that it has no use for, and every measure so far would miss it. So we
# try to *recover* the earlier inputs from the state {cite:p}`jaeger2002`. For each lag we fit a
# linear map, the {term}`read-out`. Its score, {term}`R²`, is the share of the variance that the map
# explains: 1 is perfect, and 0 is no better than guessing the mean. Jaeger adds these up over the
# lags, which is a fair count if the inputs are independent.
#
# Words are not independent, and that sets two traps. The first is that the present word gives the
# past away. If it is *York*, you can guess the word before with no memory at all. So we count only
# the *gain*: what the state explains beyond what the present input does.
#
# The second is that one remembered word gives away others {cite:p}`gonon2020`. Let the input swing
# between two random numbers, such as 3, 7, 3, 7, and let the state be the previous input. It holds
# exactly one number, yet it has a gain of 1 at lags 1, 3, 5 and so on for ever.
#
# The cure is to turn the question round, and ask **how much of the state the earlier inputs
# explain**, all together. Lag 1 explains the whole of this state. When lag 3 joins it, nothing is
# left to explain, and so nothing is *held* at lag 3.

# %%
swings = np.tile(np.random.default_rng(0).normal(size=(500, 2, 1)), (1, 6, 1))
previous = np.roll(swings, 1, axis=1)
print(read_out(swings, previous, 5).loc[1:, ["gain", "held"]].round(2).T + 0)

# %% [markdown]
# A real state has many numbers. We take out of it all that the present input explains, and rewrite
# the rest as numbers $u_1, u_2, \dots$ that are uncorrelated, so that none repeats another. The
# {term}`memory capacity` over $L$ lags is then
#
# $$
# C = \frac{1}{n} \sum_i R^2(u_i \text{ from } x_t, \dots, x_{t-L}),
# $$
#
# where $n$ is the number of dimensions of one input. It counts whole word vectors: a capacity of 1
# is one word held perfectly, or many held in part. A fit to many columns explains a little of
# anything by luck, so we take that away too.


# %%
def unexplained(target: np.ndarray, known: np.ndarray) -> np.ndarray:
    known = np.column_stack([known, np.ones(len(known))])
    return target - known @ np.linalg.lstsq(known, target)[0]


def capacity(x: np.ndarray, h: np.ndarray, lags: int) -> float:  # a row for each step
    past = np.hstack([x[lags - k : len(x) - k] for k in range(lags + 1)])
    u, spread, _ = np.linalg.svd(unexplained(h[lags:], x[lags:]), full_matrices=False)
    u = u[:, spread > 1e-9]  # the u's, of size 1, without any that never vary
    left = np.sum(unexplained(u, past) ** 2, axis=0)  # 1 - R², for each u
    luck = (len(u) - x.shape[1]) / (len(u) - past.shape[1])
    return np.sum(1 - left * luck) / x.shape[1]


read = collect_states(model, text[:10_500])
x, h = np.vstack(read.inputs), np.vstack(read.hidden)
print(f"by hand {capacity(x, h, 3):.2f}")
print(f"library {memory_capacity(x[None], h[None], 3):.2f}")

# %% [markdown]
# That was three lags, and only the unit's output $h$. The next table reads all that a unit
# carries, an LSTM's {term}`cell state` included, over twenty lags or more. One model's results by
# all the measures make its {term}`memory profile`, which `measure` gives in a single call.

# %% tags=["hide-input"]
lengths = ["context", "context_from_nothing", "context_in_order", "gradient_reach"]
specs = dict.fromkeys(lengths, "g") | {"capacity": ".2f"}
columns = {
    unit: [each.interval(name).brief(spec) for name, spec in specs.items()]
    for unit, each in profiles.items()
}
columns["no memory"] = [*"1111", f"up to {scores.capacity_no_memory.max():.2f}"]
tabulate(
    pd.DataFrame(columns, [QUANTITIES[name] for name in specs]),
    f"Lengths in words and capacity in word vectors, with 95% intervals. {one_each}. The "
    f"tolerances are {100 * p.context_tolerance:g}% of perplexity and "
    f"{100 * p.gradient_tolerance:g}% of the gradient. A unit bends the present word in ways that "
    "a linear map cannot copy, so with no memory the capacity is not quite 0.",
    source,
)

# %% tags=["remove-input"]
say(source=source, capacity=scores.capacity.iloc[0], words_kept=scores.context.iloc[0])
with conclusion():
    gated, vanilla = scores.loc[["lstm", "gru"]], scores.filter(regex="(?i)vrnn", axis=0)
    for name in ("context", "gradient_reach"):
        assert gated[name].min() > 2 * vanilla[name].max()
    assert vanilla.capacity.max() < gated.capacity.min() < 2 * vanilla.capacity.min()
    assert scores.capacity.max() < 0.3
    say(
        "By the context and by the gradient, the gated units reach several times as far as the",
        "VRNNs. By capacity they are much closer: in no unit does a linear map find even a third",
        "of one word vector.",
    )

# %% [markdown]
# ## Where each is blind
#
# Three measures give three answers, so we try them on memories that we know. By
# [our second law](15_known_systems.ipynb#the-laws-of-a-measure), a memory should score its size.
#
# ### Systems built by hand
#
# These are the systems of chapter 15. To give them predictions, we fitted a linear map from each
# one's state to the LSTM's output layer. The lengths count the present word, so a delay of 5 should
# read 6. The last row is that chapter's mark: the share of pairs of systems that a measure puts in
# the right order. We had these systems in view when we built our measures, and the paper's authors
# did not, so take a perfect mark with a pinch of salt.

# %% tags=["hide-input"]
TITLES = ["context", "context from nothing", "gradient's reach", "capacity"]
systems = pd.DataFrame()
if results := find_study("systems", "ptb", TrainingConfig("lstm")):
    for system in results["context"].system.unique():
        tables = {name: results[name] for name in ("context", "gradient", "read_out")}
        own = {name: t[t.system == system].drop(columns="system") for name, t in tables.items()}
        row = profile_from(own).summary()
        systems[system] = row[["context", "context_from_nothing", "gradient_reach", "capacity"]]
    systems = systems.T.set_axis(TITLES, axis=1).drop("untrained LSTM")
    marks = share_in_order(systems.round(2)).mean(axis=1)
    entries = systems.round(2).map("{:g}".format)
    entries.loc["pairs in order"] = marks.map("{:.0%}".format)
    tabulate(
        entries.rename_axis("system"),
        "Each measure on the systems of known memory. The first three systems have none.",
        RECORDED,
    )
    say(source=RECORDED, gradient_reach=systems["gradient's reach"]["average of 20"])

# %% tags=["remove-input"]
with conclusion():
    remembering = systems.filter(regex="delay|average", axis=0)
    assert marks["context"] == marks["gradient's reach"] == 1
    assert systems.context[["delay 2", "delay 5", "delay 10"]].tolist() == [3, 6, 11]
    assert systems.context["average of 20"] < 16
    assert np.allclose(remembering.capacity, 1, atol=0.02)
    say(
        "The context and the gradient put every pair in order, and find each delay exactly. But",
        "**the context is blind to a faint memory**. In the average of 20 each word counts for so",
        f"little that it reads {systems.context['average of 20']:g}. And **the capacity is blind",
        "to age**. A delay line's state is one word and an average's one blend, so all score 1.",
    )

# %% [markdown]
# ### Replace or drop?
#
# Dropping the earlier words looks like the cleaner test, since it tells the network no lie.

# %% tags=["remove-input"]
with conclusion():
    dropped, vrnn = systems["context from nothing"], scores.loc["vrnn"]
    assert dropped["delay 10"] == 1 and vrnn.context_from_nothing_low > vrnn.context_high
    say(
        "But it errs both ways. It gives the delay line of 10 the length 1, as if it had no",
        "memory: so old a word says little about the next, and a blank does no harm. And it gives",
        f"the VRNN {vrnn.context_from_nothing:g} words where replacing gives {vrnn.context:g}. A",
        "network hardly ever meets a state of zeros in training, and needs some words to recover.",
    )

# %% [markdown]
# So **to learn how far back a network is affected, replace the earlier words**. Drop them only when
# that is what you will do in use, and you want to know how many words to feed a network that starts
# from nothing. To learn what the memory is worth, do neither, and take the price.
#
# ### Networks that see only K words
#
# Hand-built systems are linear and tidy. The limited LSTMs of chapter 19 are real networks, and we
# know the most that each can remember. By [our rules](../book/analysis.md#the-new-experiments) a
# measure *follows* $K$ if it shows more memory at 20 words than at 1, and at no step less. A length
# *finds* $K$ if it never exceeds it, and equals it for $K$ up to 3.

# %% tags=["hide-input"]
note_unrecorded("round-2-ngram")
known = known_memories(tolerance=p.context_tolerance)
formats = {"context": ".1f", "gradient's reach": ".1f", "capacity, output alone": ".3f"}
tabulate(
    means_table(known, formats).rename_axis("K"),
    "Means over seeds, with 95% intervals, which for a length reach at least half a word each way. "
    "The capacity is that of the unit's output, since its state simply is the K words. The "
    "gradient's tolerance is 10%.",
    RECORDED,
)
ours = ["context from nothing", "context in order", *formats]
ours += ["word preference", "word preference, shuffled words"]
rules = {name: (follows(known, name), finds(known, name)) for name in (*PAPERS_MEASURES, *ours)}
rules = pd.DataFrame(rules, ["follows K", "finds K"]).T.rename_axis("measure")
tabulate(
    rules,
    "The paper's measures come first. They were taken at K = 1, 5 and 20, with W = 15. A dash "
    "marks a measure that gives no length. Among so many marks, one or two may be luck.",
    RECORDED,
    tones={"yes": "good", "no": "bad", "not run": "open"},
    folded="Every measure by the two rules",
)

# %% tags=["remove-input"]
with conclusion():
    means = known.groupby(["measure", "unit"], sort=False).value.mean()
    context, held = means["context"], means["capacity, output alone"]
    assert (rules.loc[list(formats), "follows K"] == "yes").all()
    assert (rules.loc[["context", "gradient's reach"], "finds K"] == "yes").all()
    assert context[LIMITS[-1]] < 15 and held[2] > 0.75 * held[FULL]
    say(
        "All three measures follow $K$, and both lengths find it. But that rule asks little: with",
        f"20 words in view, the context reads {context[20]:.0f}. A network need not make much use",
        "of all that it may see. And the capacity hardly moves after the second word. A network",
        f"that sees two words has {held[2] / held[FULL]:.0%} of the full LSTM's.",
    )

# %% [markdown]
# ### A network that has learnt nothing
#
# The last test is the simplest. Take a network with its first, random weights. It predicts nothing,
# so whatever memory it has is worth nothing. Put any model of your own in the dictionary.

# %%
torch.manual_seed(p.model_seed)
fresh = TiedModel(len(net.corpus.vocabulary), net.config.cell)
rows = {}
for name, each in {"trained": model, "untrained": fresh}.items():
    price = context_price(each, text, horizon=10, positions=100, pasts=4)
    rise = context_use(each, text, contexts, positions=200).replaced
    tail = gradient_decay(each, text, max_lag=80, positions=100, at="input")["tail"]
    states = collect_states(each, text[:10_500])
    rows[name] = {
        "bits": price.summary().bits,
        "rise at one word": rise[1],
        "gradient's reach": (tail > p.gradient_tolerance).sum(),
        "capacity": capacity(np.vstack(states.inputs), np.vstack(states.hidden), 3),
    }

# %% tags=["hide-input"]
both = pd.DataFrame(rows).T
specs = dict(zip(both, ["{:z.1f}", "{:z.0%}", "{:.0f}", "{:z.2f}"], strict=True))
tabulate(
    both.apply(lambda column: column.map(specs[column.name].format)).rename_axis(net.name),
    "Rough figures, from small samples. The bits look back ten words, and the capacity three.",
)

# %% tags=["remove-input"]
with conclusion():
    trained, untrained = both.loc["trained"], both.loc["untrained"]
    assert abs(untrained.bits) < 0.02 and abs(untrained["rise at one word"]) < 0.01
    assert untrained.capacity > 2 * trained.capacity and untrained["gradient's reach"] > 2
    say(
        "The bits and the rise are 0, as they should be. **The gradient and the capacity are blind",
        "to whether a memory is of any use.** The untrained network has a reach of",
        f"""{untrained["gradient's reach"]:.0f} words, and""",
        f"{untrained.capacity / trained.capacity:.0f} times the capacity of the trained one.",
        "Random weights pass on a plain echo of the last few words, which a linear map reads",
        "easily. Training gives up most of that echo for what helps to predict.",
    )

# %% [markdown]
# ## What to take away
#
# | Measure | It asks | It is blind to |
# |---|---|---|
# | Price | What is the past worth? | what is held but not used |
# | Context | How far back does a change still matter? | a faint or rare memory |
# | Gradient's reach | How far back could it learn? | whether anything was learnt |
# | Capacity | How much does the state hold? | age and use, and all that a linear map cannot read |
#
# - Start with the price, and use the others to explain it.
# - A length means nothing without its tolerance.
# - A higher capacity is no sign of a better network: an untrained one has more.
#
# ## Exercises

# %% [markdown]
# ```{exercise} The leaky sum's capacity
# :label: ex-direct-measures-1
# Feed the leaky sum independent noise. What does it hold at lag 1, and what is its capacity? Hint:
# if you know both $h_t$ and $x_t$, what else do you know?
# ```

# %% [markdown]
# ```{solution-start} ex-direct-measures-1
# :class: dropdown
# ```

# %%
noise = np.random.default_rng(0).normal(size=(400, 35, 1))
leaky = noise.copy()
for t in range(1, 35):
    leaky[:, t] += leaky[:, t - 1] / 2
print(read_out(noise, leaky, 4).loc[1:, ["held", "capacity"]].round(2))

# %% [markdown]
# You know the previous state, since $h_{t-1} = 2(h_t - x_t)$. Its variance comes from each lag in
# proportion to the square of that lag's weight, 1 : ¼ : ¹⁄₁₆ and so on, which adds up to ⁴⁄₃. So
# lag 1 holds ¾ and lag 2 holds ³⁄₁₆, and all the lags together hold 1. The capacity is that of a
# delay line, but the curve of what is held shows the age that its sum hides.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} One function, two reaches
# :label: ex-direct-measures-2
# A unit stores $s_t = 0.9\,s_{t-1} + 0.01\,x_t$ and gives out $x_t + s_t$. Its twin stores
# $s_t = 0.9\,s_{t-1} + x_t$ and gives out $x_t + 0.01\,s_t$, which is the same output. Count the
# gradient at lag 0 as 1, and find each one's reach if the gradient is taken at the earlier *state*.
# ```

# %% [markdown]
# ```{solution-start} ex-direct-measures-2
# :class: dropdown
# ```

# %%
for name, scale in {"the unit": 1, "its twin": 0.01}.items():
    at_state = np.array([1, *(scale * 0.9**k for k in range(1, 200))])
    further_back = at_state[::-1].cumsum()[::-1] / at_state.sum()
    print(f"{name}: reach {np.argmax(further_back <= 0.1)}")

# %% [markdown]
# The unit's gradient at the state of $k$ steps ago is $0.9^k$. Its past adds up to 9 against the
# present's 1, and its reach is 22. The twin's is a hundredth of that, so its past is under a tenth
# of the whole, and its reach is 1. No prediction could tell the two apart, so the difference is the
# measure's fault. At the inputs both have $0.01 \times 0.9^k$, as two copies of one function must.

# %% [markdown]
# ```{solution-end}
# ```
