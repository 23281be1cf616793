"""Where results are kept, and how one is found there or else made, by one process at a time."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from ..errors import InputError
from .formats import FORMAT_VERSION, Record, digest

COMPUTED = "computed in this build"
RECORDED = "read from a recorded run"
CACHED = "read from a run in your cache"

_PACKAGE = Path(__file__).resolve().parents[1]
_PATIENCE = 0.5  # seconds of waiting that need no explanation


def sources_dir() -> Path:
    """The folder that holds ``notebooks``, ``book`` and ``data``: the checkout, or the wheel's."""
    bundled = _PACKAGE / "bundled"
    return bundled if bundled.is_dir() else _PACKAGE.parent


def cache_dir() -> Path:
    chosen = os.environ.get("MEMRNN_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("memrnn")


def recorded_dir() -> Path:
    """The recorded results: the shipped ones, unless ``MEMRNN_RESULTS`` names the user's own."""
    chosen = os.environ.get("MEMRNN_RESULTS")
    return Path(chosen).expanduser().resolve() if chosen else sources_dir() / "data"


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def lock_in_cache(*subject: object) -> Path:
    """A lock file for something elsewhere, kept where it litters no folder of the user's."""
    return cache_dir() / ".locks" / f"{digest([str(part) for part in subject])[:24]}.lock"


@contextmanager
def waiting_for(lock: Path, what: object, *, wait: bool = True) -> Iterator[None]:
    """Hold a lock on `what`. If another has it, say so and wait, or else refuse."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    file = FileLock(lock, is_singleton=True)  # whoever holds it may ask again
    try:
        held = file.acquire(timeout=_PATIENCE)
    except Timeout:
        if not wait:
            raise InputError(f"Another command is writing {what}. Choose another --out.") from None
        print(f"Waiting for another command that is writing {what}.", file=sys.stderr, flush=True)
        held = file.acquire()
    with held:
        yield


def entry_name(label: str, identity: Record) -> str:
    """A file name that people can read and that changes with anything in `identity`."""
    readable = re.sub(r"[^a-z0-9]+", "-", label.lower()).strip("-")[:60]
    return f"{readable}-{digest([FORMAT_VERSION, identity])[:12]}"


@dataclass(frozen=True)
class Store:
    """A folder to write to, and optionally a read-only one to look in first."""

    cache: Path
    recorded: Path | None = None

    def find(self, name: str) -> tuple[Path, str] | None:
        """The file with this relative name, and where it came from."""
        if self.recorded is not None and (self.recorded / name).exists():
            return self.recorded / name, RECORDED
        return (self.cache / name, CACHED) if (self.cache / name).exists() else None

    def obtain(self, name: str, compute: Callable[[Path], None]) -> tuple[Path, str]:
        """Find a file, or have `compute` write it. Of two processes, one computes."""
        if found := self.find(name):
            return found
        lock = self.cache / ".locks" / f"{name.replace('/', '-')}.lock"
        with waiting_for(lock, self.cache / name):
            if found := self.find(name):
                return found
            compute(self.cache / name)
        return self.cache / name, COMPUTED


def default_store() -> Store:
    return Store(cache_dir(), recorded_dir())
