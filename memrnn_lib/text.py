"""Reads the text files that users bring: corpora as lines of tokens, settings as YAML."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import regex
import yaml

from .errors import InputError
from .limits import MAX_TEXT_BYTES

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BINARY_FORMATS = {
    b"PK\x03\x04": "a ZIP archive or an office document",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "a gzip archive",
    b"{\\rtf": "an RTF document",
}
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1b]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_INVISIBLE = re.compile("[\ufeff\u200b\u2060\u00ad\u200e\u200f\x1a]")
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# Scripts written without spaces yield a token per character.
_TOKEN = regex.compile(
    r"<unk>|<eos>|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]\p{M}*"
    r"|[\w--\p{Han}--\p{Hiragana}--\p{Katakana}--\p{Thai}]+(?:'\p{L}+)*|[^\w\s]",
    regex.VERSION1,
)


def _detect_encoding(content: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return encoding
    # UTF-16 without a mark: spaces and Latin letters put zeros on one side of each pair.
    head = content[:20_000]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 40, 10 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file, in composed form, without invisible characters."""
    try:
        if (size := path.stat().st_size) > MAX_TEXT_BYTES:
            raise InputError(f"{path} has {size:,} bytes; the limit is {MAX_TEXT_BYTES:,}.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    for signature, kind in _BINARY_FORMATS.items():
        if content.startswith(signature):
            raise InputError(f"{path} is a binary file ({kind}). Save its text as plain UTF-8.")
    binary = InputError(f"{path} is a binary file, not text: it holds control characters.")
    chosen = encoding or _detect_encoding(content)
    try:
        text = content.decode(chosen)
    except LookupError as error:
        raise InputError(f"{encoding!r} is not a text encoding that Python knows.") from error
    except UnicodeDecodeError as error:
        if chosen == "utf-8" and b"\x00" in content:
            raise binary from error
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path} is not {chosen.upper()} (line {line}, byte 0x{content[error.start]:02x}), "
            "and its encoding is ambiguous. Save it as UTF-8, or name the encoding, such as "
            "--encoding cp1252 or encoding='cp1252'."
        ) from error
    # Control characters are rare in text; in binary data they are everywhere.
    text, controls = _CONTROL.subn(" ", _COLOUR_CODE.sub("", text))
    if controls > len(text) // 200:
        raise binary
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return text


def split_lines(text: str) -> Iterator[list[str]]:
    """Lines of text that is already tokenised. Blank lines count, except at the ends."""
    return (line.split() for line in text.replace("\r\r\n", "\n").strip().splitlines())


def tokenise_lines(text: str) -> Iterator[list[str]]:
    """Lines of plain prose as lower-case words and punctuation marks; blank ones are dropped."""
    for line in text.lower().translate(_PLAIN_QUOTES).replace("\u2026", "...").splitlines():
        if tokens := _TOKEN.findall(line):
            yield tokens


class _StrictLoader(yaml.SafeLoader):
    """YAML lets a repeated key win silently; here it is an error."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in names[:index]:
                raise yaml.MarkedYAMLError(
                    None, None, f"{key.value} is given twice", key.start_mark
                )
        return super().construct_mapping(node, deep)


def read_mapping(path: Path) -> dict[str, Any]:
    """A YAML file of ``name: value`` lines."""
    text = "\n".join(read_text(path).replace("\u00a0", " ").expandtabs(4).splitlines())
    try:
        content = yaml.load(text, _StrictLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold lines of the form 'name: value'.")
    return {str(name): value for name, value in content.items()}


def literal(text: object) -> str:
    """Someone's words in Markdown, shown as they are and never read as markup or maths."""
    words = " ".join(str(text).split())
    fence = "`" * (max(map(len, re.findall("`+", words)), default=0) + 1)
    padding = " " * ("`" in words)
    return f"{fence}{padding}{words}{padding}{fence}"
