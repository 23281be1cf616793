"""Keeps what was worked out from the stored results, since chapter after chapter asks for it."""

import os
from collections.abc import Callable
from copy import deepcopy
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from ...store import default_store

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def until_results_change(read: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Cache a function of the stored results. Each caller gets a copy of its own."""

    @lru_cache(maxsize=64)
    def cached(_files: object, *args: Any, **kwargs: Any) -> _Result:
        return read(*args, **kwargs)

    @wraps(read)
    def copied(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        store = default_store()
        folders = filter(None, (store.recorded, store.cache))
        kinds = (kind for folder in folders for kind in folder.glob("results/*/"))
        files = (file for kind in kinds for file in os.scandir(kind) if file.name.endswith(".json"))
        dated = frozenset((file.path, file.stat().st_mtime_ns) for file in files)
        return deepcopy(cached(dated, *args, **kwargs))  # type: ignore[arg-type]

    return copied
