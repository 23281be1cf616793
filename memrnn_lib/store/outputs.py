"""Which files in a user's folder are ours: those whose content we recorded, and no others."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import pandas as pd

from ..errors import InputError
from .formats import csv_text, read_record, utf8, write_bytes, write_record
from .lookup import waiting_for

MANIFEST, _LOCK = ".memrnn-output.json", ".memrnn-output.lock"

_LITTER = (".DS_Store", "Thumbs.db")  # what a file manager leaves in any folder that it shows

Content: TypeAlias = bytes | str | pd.DataFrame


def _as_bytes(content: Content) -> bytes:
    content = csv_text(content) if isinstance(content, pd.DataFrame) else content
    return utf8(content) if isinstance(content, str) else content


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _files(path: Path) -> list[Path]:
    """Whatever replacing `path` would lose."""
    if not _is_folder(path):
        return [path] if os.path.lexists(path) else []
    inside = (file for file in sorted(path.rglob("*")) if not _is_folder(file))
    return [file for file in inside if file.name not in _LITTER]


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _holds(file: Path, hashes: list[str]) -> bool:
    is_plain = file.is_file() and not file.is_symlink()
    return is_plain and bool(hashes) and _hash(file.read_bytes()) in hashes


def _in_the_way(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path} {cause}, and it is in the way. Nothing was replaced. "
        "Move it, or choose another folder."
    )


class Output:
    """A folder that a command writes to, with a manifest of the content that we wrote there.

    Only a file with that content is ever replaced or removed. Anything else under a name that
    we need is moved to a ``set-aside-N`` folder, with a message. Before any work, `check` and
    `claim` refuse output of ours that the user has changed, since they are at work on it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _manifest(self) -> dict[str, list[str]]:
        path = self.folder / MANIFEST
        return read_record(path)["files"] if path.exists() else {}

    def _name(self, file: Path) -> str:
        return file.relative_to(self.folder).as_posix()

    def _not_ours(self, name: str, manifest: dict[str, list[str]]) -> list[Path]:
        files = _files(self.folder / name)
        return [file for file in files if not _holds(file, manifest.get(self._name(file), []))]

    def owns(self, name: str) -> bool:
        """Whether replacing this file or folder would lose nothing of the user's."""
        return not self._not_ours(name, self._manifest())

    def _check_place(self, name: str) -> None:
        path = self.folder / name
        if blocking := [above for above in path.parents if above.is_file()]:
            raise _in_the_way(blocking[0], "is a file where a folder is needed")
        if path.is_symlink():
            raise _in_the_way(path, "is a link")
        if path.suffix and path.is_dir():
            raise _in_the_way(path, "is a folder where a file is needed")

    def check(self, *names: str) -> None:
        """Refuse if we wrote one of these files or folders, and it was changed or added to since.

        A name with a suffix is that of a file.
        """
        manifest = self._manifest()
        for name in names:
            self._check_place(name)
            is_recorded = any(f"{known}/".startswith(f"{name}/") for known in manifest)
            if is_recorded and (theirs := self._not_ours(name, manifest)):
                if self._name(theirs[0]) in manifest:
                    raise _in_the_way(theirs[0], "was changed after memrnn wrote it")
                raise _in_the_way(theirs[0], "was added to memrnn's output")

    @contextmanager
    def claim(self, *names: str, wait: bool = True) -> Iterator["Output"]:
        """Check these names before any work, and keep other commands out until it is done.

        If another command has the folder, wait for it, or else refuse.
        """
        self.check(*names)
        with waiting_for(self.folder / _LOCK, self.folder, wait=wait):
            self.check(*names)
            yield self

    def _set_aside_unless_ours(self, name: str) -> None:
        self._check_place(name)
        if self.owns(name):
            return
        folders = (self.folder / f"set-aside-{number}" for number in count(1))
        place = next(folder / name for folder in folders if not os.path.lexists(folder / name))
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.folder / name, place)
        message = f"Moved {self.folder / name} to {place}: memrnn has no record of its content."
        print(message, file=sys.stderr, flush=True)

    def _record(self, contents: Iterable[tuple[str, bytes]]) -> None:
        """Listed before they are written, so that after a kill the old or the new file is ours."""
        manifest = {k: v for k, v in self._manifest().items() if (self.folder / k).exists()}
        for name, content in contents:
            old = [_hash(file.read_bytes()) for file in _files(self.folder / name)]
            manifest[name] = [_hash(content), *old]
        write_record(self.folder / MANIFEST, {"kind": "output", "files": manifest})

    def write(self, name: str, content: Content) -> Path:
        """Write a file; a table is written as CSV."""
        self._replace({name: _as_bytes(content)})
        return self.folder / name

    def write_all(self, files: Mapping[str, Content | None]) -> Path:
        """Write files that belong together: if one cannot be written, none is. Returns the folder.

        A file with no content is removed, so that an earlier result's does not pass for ours.
        """
        with self.claim(*files):
            self._replace({name: _as_bytes(c) for name, c in files.items() if c is not None})
            for name, content in files.items():
                if content is None:
                    self.remove(name)
        return self.folder

    def _replace(self, contents: Mapping[str, bytes]) -> None:
        """All are on the disk before the first takes its place."""
        for name in contents:
            self._check_place(name)
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".memrnn-", dir=self.folder) as near:
            for name, content in contents.items():
                write_bytes(Path(near, name), content)
            for name, content in contents.items():
                if not _holds(self.folder / name, [_hash(content)]):
                    self._set_aside_unless_ours(name)
            self._record(contents.items())
            for name in contents:
                Path(near, name).replace(self.folder / name)

    def remove(self, name: str) -> None:
        """Leave no file of this name."""
        self._set_aside_unless_ours(name)
        (self.folder / name).unlink(missing_ok=True)

    def replace_folder(self, name: str, finished: Path) -> None:
        """Move a finished folder into the place of ours, which stays if the disk is too full."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".memrnn-", dir=self.folder) as near:
            new = Path(shutil.move(finished, Path(near, "new")))
            self._set_aside_unless_ours(name)
            self._record(
                (f"{name}/{file.relative_to(new).as_posix()}", file.read_bytes())
                for file in _files(new)
            )
            if (self.folder / name).exists():
                (self.folder / name).rename(Path(near, "old"))
            new.rename(self.folder / name)
