"""A phrase in the space of a trained model's word vectors: the material of Figure 1."""

import numpy as np
import pandas as pd

from .arrays import Array
from .corpus import Corpus
from .errors import InputError
from .geometry import central_idea, nearest_words

PAPERS_PHRASE = "European Conference on Artificial Intelligence"
_NEIGHBOURS = 2


def look_up(phrase: str, corpus: Corpus) -> tuple[list[str], list[str]]:
    """The phrase's words as the corpus spells them, and those that are out of vocabulary."""
    known, missing = [], []
    for word in phrase.split():
        spellings = [spelling for spelling in (word, word.lower()) if spelling in corpus.ids]
        known += spellings[:1]
        missing += [] if spellings else [word]
    return known, missing


def phrase_map(phrase: str, corpus: Corpus, embeddings: Array) -> pd.DataFrame:
    """Positions of the phrase's words, their neighbours and their central idea.

    The plane is the one that fits the phrase's own words best. That map is linear, so the hull
    in the picture is the shadow of the true hull. Each row has a ``role``: ``word``,
    ``neighbour``, ``centre``, or ``near centre`` for other words close to the central idea.
    """
    known, missing = look_up(phrase, corpus)
    ids = list(dict.fromkeys(corpus.ids[word] for word in known))
    if len(ids) < 3:
        raise InputError(
            f"A hull needs 3 different words of {corpus.name}, and {phrase!r} has {len(ids)}. "
            f"Out of vocabulary: {', '.join(missing) or 'none'}."
        )
    centre = central_idea(embeddings[ids])
    roles = dict.fromkeys(ids, "word")
    for role, point, count in [
        ("near centre", centre, 3),
        *(("neighbour", embeddings[index], _NEIGHBOURS) for index in ids),
    ]:
        near = nearest_words(point, embeddings, count + len(roles), "cosine")
        roles |= dict.fromkeys([int(index) for index in near if index not in roles][:count], role)
    axes = np.linalg.svd(embeddings[ids] - centre, full_matrices=False)[2][:2]
    x, y = axes @ (embeddings[list(roles)] - centre).T
    words = [corpus.vocabulary[index] for index in roles]
    table = pd.DataFrame({"word": words, "role": list(roles.values()), "x": x, "y": y})
    table.loc[len(table)] = ["", "centre", 0.0, 0.0]
    return table
