# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   memrnn:
#     needs: [weights, scenes]
# ---

# %% [markdown]
# # The hull explorer
#
# What does a network remember of one sentence? Averages over thousands of words hide what they are
# made of. Here you take a single sentence, and look at it first as the paper does, and then by
# asking the network which earlier words its next guess leans on.
#
# No other chapter is needed first. Allow a quarter of an hour, and spend most of it moving things.

# %% tags=["parameters"]
corpus = "ptb"  # "ptb", "wikitext-2", or the path of your own text
cells = ["lstm", "gru", "vrnn"]  # the units to compare
# The first sentence, of 3 to 60 words.
sentence = "the old bank by the river closed last year and nobody in town knew where the money was"
seed = 0  # seeds the projection
model_seed = 0  # which trained network; any but 0 must be trained first

# %% tags=["setup"]
import numpy as np
import pandas as pd
import torch

from memrnn_lib import TiedModel, connectivity, memory_indicators
from memrnn_lib.book.chapter import (
    checked,
    conclusion,
    literal,
    network,
    say,
    scenes_of,
    seeds_of,
    tabulate,
    widgets,
    with_vrnn_at_5,
)
from memrnn_lib.book.figures import SENTENCES, words_of
from memrnn_lib.corpus import END_OF_LINE
from memrnn_lib.geometry import Window

p = checked(corpus=corpus, cells=cells, sentence=sentence, seed=seed, model_seed=model_seed)
units = with_vrnn_at_5(p.corpus, p.cells, p.model_seed)
nets = {unit: network(p.corpus, unit, p.model_seed) for unit in units}
seeds = seeds_of(units, p.model_seed)
scenes, sources = {}, {}
for cell, net in nets.items():
    scenes[cell], sources[cell] = scenes_of(net, p.sentence, p.seed)
net, first = nets[p.cells[0]], scenes[p.cells[0]][0]

# %% [markdown]
# ## A window of a sentence
#
# A {term}`recurrent network` reads one word at a time, and tries to predict the next. It turns each
# word into a list of numbers, its {term}`word vector`, and blends that into a running summary, its
# {term}`hidden state`. The rule that does the blending is the {term}`unit`: the simple
# {term}`VRNN`, or the gated {term}`LSTM` or {term}`GRU`. The VRNN learns badly at the paper's
# {term}`learning rate`, so for Penn Treebank there is a second, trained at rate 5.
#
# A word vector and a state are both points in a space of 50 dimensions, which {term}`t-SNE`
# flattens into the map below. A {term}`window` is a run of consecutive words. Stretch a rubber band
# round their points, and it encloses their {term}`convex hull`. The states that the network reached
# on those words have a hull too. The paper proposes that the better the two hulls agree, the better
# the network remembers.

# %% tags=["remove-input"]
widgets.explorer(scenes, wrong_text=False)

# %% tags=["remove-input"]
unknown = dict.fromkeys(word for scene in scenes[p.cells[0]] for word in scene["unknown"])
say(
    f"The networks are from {seeds}, and their maps were",
    f"{sources[p.cells[0]]}.",
    f"Outside the vocabulary, and so at one point: {', '.join(map(literal, unknown))}."
    if unknown
    else "",
)

# %% [markdown]
# Each network has a map of its own, so distances cannot be compared between units. These maps were
# made for the explorer, so their scores differ from those of [chapter 11](11_units_compared.ipynb).
#
# Choose each value in turn, and the picture draws it and says how it is made.
# {term}`Recall <recall>`, {term}`precision` and {term}`SCFM` compare areas. The other three look at
# single points.
#
# Now shorten the window to two words. They enclose no area, so recall falls to 0, however good the
# memory. Lengthen it one word at a time, and both hulls grow. On a map of fixed size, large shapes
# can hardly avoid each other. So a score that rises with the window's length may be telling us
# about rubber bands.

# %% tags=["remove-input"]
opening = Window(np.array(first["inputs"][:7]), np.array(first["hidden"][:7]))
say(source=sources[p.cells[0]], ecio=opening.values()["ecio"])
with conclusion():
    for scene in scenes["vrnn"][1:]:
        assert Window(np.array(scene["inputs"]), np.array(scene["hidden"])).overlap.area == 0
    say(
        "Choose the VRNN and any of sentences 2 to 5. Its recall is 0 in every window, because its",
        "states sit in one part of the map and the words in another. Has it forgotten everything?",
    )

# %% [markdown]
# ## What does a prediction lean on?
#
# If an earlier word had been slightly different, would the prediction change? The {term}`gradient`
# tells us how sensitive the prediction is to each word's vector, and we show each word's *share* of
# all that sensitivity. {cite:t}`madsen2019` called this picture *connectivity*. With no memory, the
# word just read would have it all.
#
# In the notebook, put a sentence of your own in place of `p.sentence`.

# %%
tokens = net.corpus.encode([END_OF_LINE, *words_of(p.sentence, net.corpus)])
readings = {unit: connectivity(each.run.model, tokens) for unit, each in nets.items()}
widgets.memory([net.corpus.vocabulary[token] for token in tokens[1:]], readings)

# %% [markdown]
# Read a row from the outlined word leftwards. Colour that dies at once is a short memory, and
# colour that trails back is a long one. The table averages over the explorer's last four sentences,
# from the eleventh word on. The word just read is one back.


# %% tags=["hide-input"]
def far_back(model: TiedModel) -> dict[str, float]:
    """The mean share of the words that are at least two, and at least six, places back."""
    texts = [net.corpus.encode([END_OF_LINE, *words_of(text, net.corpus)]) for text in SENTENCES]
    # Each table has a row for each prediction, and a column for each word that it may lean on.
    tables = [connectivity(model, text).shares for text in texts]
    means = {}
    for lag in (2, 6):
        sums = [np.tril(table, -lag).sum(axis=1)[10:] for table in tables]
        means[f"{lag}+ words back"] = np.concatenate(sums).mean()
    return means


reach = pd.DataFrame({unit: far_back(each.run.model) for unit, each in nets.items()})
reach = reach.assign(**{"no memory": 0.0}).T.rename_axis("unit")
tabulate(
    reach.map("{:.0%}".format),
    f"The share of a prediction's sensitivity that lies far back ({seeds}).",
)
earlier, distant = reach["2+ words back"], reach["6+ words back"]
say(distant=distant.max())
with conclusion():
    assert earlier["vrnn"] > 0.1 and distant["vrnn"] < 0.02 and distant["gru"] > 0.1
    say(
        f"The VRNN has not forgotten everything: {earlier['vrnn']:.0%} of its sensitivity lies",
        "before the word just read. But its memory is short. Next to none lies six or more words",
        f"back, where the GRU has {distant['gru']:.0%}.",
    )

# %% [markdown]
# To lean on a word is not always to profit from it, as the last exercise shows.
# [Chapter 19](19_worth_of_memory.ipynb) asks what the earlier words are worth.
#
# ## Move the points yourself
#
# To learn what a score rewards, take over. Here are five words and five states on squared paper,
# with the paper's six {term}`indicators <indicator>`: SCRR is recall, and SCPR is precision. Set
# the window to 5, and exchange the places of $h_1$ and $h_2$. Does any area change?

# %% tags=["remove-input"]
widgets.indicator()

# %% [markdown]
# ## What to take away
#
# - The paper's scores compare two shapes on a map. They depend on the window's length and on where
#   the states happen to lie. No area knows their order.
# - A gradient asks more directly which earlier words a prediction depends on, though not whether
#   they help.
#
# ## Guess first: the wrong sentence
#
# Is a score of one half good? To know, we need the score of states that cannot remember these
# words: those that the network reached on *another* sentence. **Write down the SCFM that you
# expect.** Then tick “States of the wrong sentence”, and open the answer. In a class, wait until
# you are asked.

# %% tags=["remove-input", "answer"]
widgets.explorer(scenes)

# %% mystnb={"code_prompt_hide": "Hide", "code_prompt_show": "Show the answer"} tags=["hide-cell"]
rows = {}
for unit, sentences in scenes.items():
    x, h = (np.array([scene[key][:20] for scene in sentences[1:]]) for key in ("inputs", "hidden"))
    rows[unit] = {
        "own states": memory_indicators(x, h, 7).scfm[7],
        "wrong states": memory_indicators(x, np.roll(h, -1, axis=0), 7).scfm[7],
    }
scores = pd.DataFrame.from_dict(rows, orient="index").rename_axis("unit")
tabulate(scores, f"SCFM over windows of seven words, in four sentences ({seeds}).", digits=2)
with conclusion():
    own, wrong = scores.loc[scores["own states"].idxmax()]
    assert wrong > own / 2 > 0.01
    say(
        f"The best score is {own:.2f}, and states that never saw those words get {wrong:.2f} on",
        "the same map. Most of the score can be had without remembering anything.",
        "[Chapter 14](14_chance.ipynb) makes this comparison over the whole validation text.",
    )

# %% [markdown]
# ## Exercises

# %% [markdown]
# ```{exercise} Full recall, no hit
# :label: ex-explorer-1
# On the squared paper, with a window of 5, get an SCRR of 1 while the last state misses the words'
# hull. Can you get an SCPR of 1 with a miss?
# ```

# %% [markdown]
# ```{solution-start} ex-explorer-1
# :class: dropdown
# ```

# %%
words = np.array([(0, 0), (6, 0), (6, 4), (0, 4), (1, 1)], dtype=float)
states = np.array([(3, 2), (-1, -1), (7, -1), (7, 5), (-1, 5)], dtype=float)
values = Window(words, states).values()
print(f"recall {values['recall']:.0f}, hit {values['hit']:.0f}")

# %% [markdown]
# Surround the words with the states, and make the last state one of the corners. The words' hull is
# then all pink, and the last state is outside it. The second task is impossible. A precision of 1
# means that the whole of the states' hull lies in the words' hull, and the last state is part of
# the states' hull.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A network that knows nothing
# :label: ex-explorer-2
# A GRU that has never been trained predicts no better than a guess. Will its predictions lean only
# on the word just read?
# ```

# %% [markdown]
# ```{solution-start} ex-explorer-2
# :class: dropdown
# ```

# %%
with torch.random.fork_rng([]):
    torch.manual_seed(p.seed)
    untrained = TiedModel(len(net.corpus.vocabulary), "gru")
share = far_back(untrained)["2+ words back"]
assert share > 0.2
print(f"{share:.0%} of its sensitivity lies two or more words back")

# %% [markdown]
# No. With small random weights, a GRU's gate keeps about half of the old state at each step.
# Earlier words therefore reach the prediction, and do it no good. A share shows that a path from
# the word exists. Whether the network has learnt to use that path must be judged by the quality of
# its predictions.

# %% [markdown]
# ```{solution-end}
# ```
