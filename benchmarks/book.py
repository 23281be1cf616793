"""The default book from cold, with nothing cached or compiled, and then unchanged."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil


def build(folder: str) -> str:
    """The time, and the most memory that all its processes held at once."""
    caches = {"MEMRNN_CACHE": f"{folder}/cache", "NUMBA_CACHE_DIR": f"{folder}/numba"}
    command = [sys.executable, "-m", "memrnn_lib", "book"]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, env=os.environ | caches, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):  # a kernel may end while we look
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.2)
    if process.returncode:
        raise RuntimeError("the build failed")
    return f"{time.perf_counter() - started:.0f} s, {peak / 1e9:.1f} GB"


with TemporaryDirectory() as empty:
    for name in ("cold", "unchanged"):
        print(f"{name}: {build(empty)}", flush=True)
