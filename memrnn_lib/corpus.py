"""A corpus: three streams of token ids and the words they stand for."""

import hashlib
import os
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from .arrays import Array
from .downloads import SPLITS, STANDARD, split_file_names, standard_text
from .errors import InputError, check_integer, nearest_choice
from .limits import MAX_VOCABULARY, MIN_SPLIT_TOKENS
from .text import read_text, split_lines, tokenise_lines

END_OF_LINE, UNKNOWN = "<eos>", "<unk>"
PLAIN_TEXT_VOCABULARY = 10_000
_HELD_OUT_SHARE = 0.1
_ALIASES = {"wikitext2": "wikitext-2", "wiki-2": "wikitext-2", "penn-treebank": "ptb"}


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Token ids of the three splits, and the vocabulary in order of first appearance.

    Attributes
    ----------
    name
        ``"ptb"``, ``"wikitext-2"``, or the name of the user's file or folder.
    train
        A one-dimensional, read-only array of token ids.
    valid
        The same, for validation.
    test
        The same, for the final test.
    vocabulary
        The word of each id.
    origin
        The arguments that load this corpus again.
    """

    name: str
    train: Array
    valid: Array
    test: Array
    vocabulary: tuple[str, ...]
    origin: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(getattr(self, split)):,} {split}" for split in SPLITS)
        return f"Corpus({self.name!r}: {sizes} tokens; {len(self.vocabulary):,} words)"

    @cached_property
    def fingerprint(self) -> str:
        """SHA-256 of the words and the ids. Equal tokens give it, wherever they came from."""
        state = hashlib.sha256("\n".join(self.vocabulary).encode())
        for split in (self.train, self.valid, self.test):
            state.update(f"\n{len(split)}\n".encode() + split.astype("<i8").tobytes())
        return state.hexdigest()

    @cached_property
    def ids(self) -> dict[str, int]:
        """The id of each word."""
        return {word: index for index, word in enumerate(self.vocabulary)}

    def encode(self, words: Iterable[str]) -> Array:
        """Token ids. An unknown word becomes ``<unk>``, or ``<eos>`` if the corpus has none."""
        unknown = self.ids[UNKNOWN if UNKNOWN in self.ids else END_OF_LINE]
        return np.array([self.ids.get(word, unknown) for word in words], dtype=np.int64)

    def sample(self, tokens: int, max_vocabulary: int | None = None) -> "Corpus":
        """A small corpus for quick runs: the first `tokens` of the training text.

        The other two splits keep a fifth as many, and the vocabulary is made afresh.
        """
        tokens = check_integer("tokens", tokens, 5 * MIN_SPLIT_TOKENS)
        streams = [self.train[:tokens], self.valid[: tokens // 5], self.test[: tokens // 5]]
        origin = {
            **self.origin,
            "samples": [*self.origin.get("samples", []), [tokens, max_vocabulary]],
        }
        return _assemble(f"{self.name}-sample", streams, self.vocabulary, max_vocabulary, origin)


def _number(splits: Iterable[Iterable[list[str]]]) -> tuple[list[Array], list[str]]:
    """Ids for every word of every split, with ``<eos>`` after each line."""
    ids: defaultdict[str, int] = defaultdict(count().__next__)
    streams = []
    for lines in splits:
        stream = array("q")
        for line in lines:
            stream.extend(map(ids.__getitem__, [*line, END_OF_LINE]))
        streams.append(np.array(stream, dtype=np.int64))
    return streams, list(ids)


def _assemble(
    name: str,
    streams: list[Array],
    words: Sequence[str],
    max_vocabulary: int | None,
    origin: dict[str, Any],
) -> Corpus:
    """Keep the training split's commonest words and call every other word ``<unk>``."""
    for split, stream in zip(SPLITS, streams, strict=True):
        if len(stream) < MIN_SPLIT_TOKENS:
            raise InputError(
                f"{name} is too short: its {split} split has {len(stream):,} tokens and needs "
                f"at least {MIN_SPLIT_TOKENS}. One plain file needs ten times as many."
            )
    seen, first, counts = np.unique(streams[0], return_index=True, return_counts=True)
    order = np.argsort(first)
    kept, counts = seen[order], counts[order]
    if max_vocabulary is not None:
        cap = check_integer("max_vocabulary", max_vocabulary, 3, MAX_VOCABULARY)
        counts[[words[index] in (END_OF_LINE, UNKNOWN) for index in kept]] = len(streams[0])
        room = cap if any(words[index] == UNKNOWN for index in kept) else cap - 1
        kept = kept[np.sort(np.argsort(-counts, kind="stable")[:room])]
    if len(kept) > MAX_VOCABULARY:
        raise InputError(
            f"{name} has {len(kept):,} distinct words; the limit is {MAX_VOCABULARY:,}. "
            "Set max_vocabulary (--max-vocabulary) to keep the commonest."
        )
    vocabulary = [words[index] for index in kept]
    unknown = vocabulary.index(UNKNOWN) if UNKNOWN in vocabulary else len(vocabulary)
    renumbered = np.full(len(words), unknown, dtype=np.int64)
    renumbered[kept] = np.arange(len(kept))
    train, valid, test = (renumbered[stream] for stream in streams)
    if max(train.max(), valid.max(), test.max()) == len(vocabulary):
        vocabulary.append(UNKNOWN)
    for stream in (train, valid, test):
        stream.flags.writeable = False
    return Corpus(name, train, valid, test, tuple(vocabulary), origin)


def _find_split(folder: Path, split: str) -> Path:
    found = sorted(
        path
        for path in folder.iterdir()
        if not path.name.startswith(".")
        and any(fnmatch(path.name.lower(), pattern) for pattern in split_file_names(split))
    )
    if not found:
        raise InputError(
            f"{folder} has no {split} file. Expected a name like {split}.txt, ptb.{split}.txt "
            f"or wiki.{split}.tokens. To split one plain text, pass the file, not its folder."
        )
    if len(found) > 1:
        names = ", ".join(path.name for path in found)
        raise InputError(f"{folder} has more than one {split} file ({names}). Keep one.")
    return found[0]


def _read_split(path: Path, encoding: str | None) -> Iterable[list[str]]:
    text = read_text(path, encoding)
    # WikiText-2 opens and closes with a blank line, and its published counts include them.
    clean = hashlib.sha256("\n".join(text.splitlines()).encode() + b"\n").hexdigest()
    if any(clean in corpus.sha256.values() for corpus in STANDARD.values()):
        return (line.split() for line in text.splitlines())
    return split_lines(text)


@cache
def _standard_streams(name: str) -> tuple[list[Array], list[str]]:
    texts = (standard_text(STANDARD[name], split) for split in SPLITS)
    return _number((line.split() for line in text.splitlines()) for text in texts)


def standard_name(source: str | os.PathLike[str]) -> str | None:
    """``"ptb"`` or ``"wikitext-2"`` if `source` is a spelling of one of them."""
    name = source.lower().replace("_", "-") if isinstance(source, str) else ""
    name = _ALIASES.get(name, name)
    return name if name in STANDARD else None


def load_corpus(
    source: str | os.PathLike[str] = "ptb",
    *,
    max_vocabulary: int | None = None,
    encoding: str | None = None,
) -> Corpus:
    """Load a standard corpus or your own text.

    Parameters
    ----------
    source
        ``"ptb"``, ``"wikitext-2"``, a folder of tokenised splits, or one plain text file.
        A plain file is lower-cased, tokenised, and cut 80 / 10 / 10 in reading order.
    max_vocabulary
        Keep this many words, ``<eos>`` and ``<unk>`` included. The default is 10,000 for a
        plain file, and every word of the training split otherwise.
    encoding
        Needed only for a file that is neither UTF-8 nor UTF-16.
    """
    options = {"max_vocabulary": max_vocabulary, "encoding": encoding}
    if name := standard_name(source):
        return _assemble(
            name, *_standard_streams(name), max_vocabulary, {"source": name, **options}
        )
    path = Path(source).expanduser()
    if not str(source) or not path.exists():
        raise InputError(
            f"The corpus {str(source)!r} is not a file, a folder or a standard corpus. "
            + nearest_choice(source, STANDARD)
        )
    path = path.resolve()
    if path.is_dir():
        files = [_find_split(path, split) for split in SPLITS]
        streams, words = _number(_read_split(file, encoding) for file in files)
    else:
        (stream,), words = _number([tokenise_lines(read_text(path, encoding))])
        held_out = int(len(stream) * _HELD_OUT_SHARE)
        streams = np.split(stream, [len(stream) - 2 * held_out, len(stream) - held_out])
        max_vocabulary = PLAIN_TEXT_VOCABULARY if max_vocabulary is None else max_vocabulary
    return _assemble(path.name, streams, words, max_vocabulary, {"source": str(path), **options})


def reload_corpus(origin: dict[str, Any]) -> Corpus:
    """The corpus whose `Corpus.origin` this is."""
    corpus = load_corpus(
        origin["source"], max_vocabulary=origin["max_vocabulary"], encoding=origin["encoding"]
    )
    for tokens, max_vocabulary in origin.get("samples", []):
        corpus = corpus.sample(tokens, max_vocabulary)
    return corpus
