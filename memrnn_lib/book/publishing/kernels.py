"""The Jupyter kernels that run chapters: this interpreter's, whatever the user has registered."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from ...progress import SECONDS_BETWEEN_LINES, is_watched
from ...store import Store

# Importing torch and compiling make many objects and little garbage, so collect it less often.
COLLECT_LESS = "import gc; gc.set_threshold(200_000)"

# A kernel logs an error when it is shut down; a cell's own errors come through papermill.
_ARGUMENTS = [
    "--log-level=CRITICAL",
    "--HistoryManager.enabled=False",
    "--InteractiveShell.cache_size=0",  # or each reset would search for garbage twice
]
# What outlives a chapter belongs to the libraries, and need not be searched for garbage again.
_FORGET = (
    f"get_ipython().reset(new_session=True); {COLLECT_LESS}; gc.collect(); gc.freeze(); del gc"
)
_ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class _Manager(AsyncKernelManager):
    """Has one client at a time: papermill leaves its own listening to a kernel that it was lent."""

    _last_client: Any = None

    def close_client(self) -> None:
        if self._last_client:
            self._last_client.stop_channels()
        self._last_client = None

    def client(self, **options: Any) -> Any:
        self.close_client()
        self._last_client = super().client(**options)
        return self._last_client


class Kernel:
    """Runs notebooks one after another. Each starts with no names, but finds libraries loaded.

    Starting Python and importing those libraries takes longer than most chapters do.
    """

    def __init__(self, store: Store) -> None:
        folders = {"MEMRNN_CACHE": str(store.cache), "MEMRNN_RESULTS": str(store.recorded or "")}
        self._environment = os.environ | _ONE_CORE | folders
        if not is_watched():  # a kernel cannot tell that its progress bars end up in a file
            self._environment["TQDM_MININTERVAL"] = str(SECONDS_BETWEEN_LINES)
        self._manager = _Manager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self._is_killed = False

    async def _start_afresh(self) -> None:
        if not self._manager.has_kernel:
            await self._manager.start_kernel(env=self._environment, extra_arguments=_ARGUMENTS)
        if self._is_killed:
            raise DeadKernelError
        client = self._manager.client()
        client.start_channels()
        await client.wait_for_ready()
        await client.execute(_FORGET, silent=True, reply=True, timeout=60)

    def run(self, source: Path, result: Path, parameters: Mapping[str, Any]) -> NotebookNode:
        """Execute a notebook with papermill. Its warnings and notices reach the terminal."""
        run_sync(self._start_afresh)()
        return papermill.execute_notebook(
            source, result, dict(parameters), km=self._manager, stderr_file=sys.stderr,
            progress_bar=False, request_save_on_cell_execute=False,
        )  # fmt: skip

    def kill(self) -> None:
        """End the kernel at once, from any thread. A notebook that it is running fails."""
        self._is_killed = True
        if provisioner := self._manager.provisioner:
            run_sync(provisioner.kill)()

    def close(self) -> None:
        """End the kernel and remove its files, from the thread that used it."""
        self._manager.close_client()
        if self._manager.has_kernel:
            run_sync(self._manager.shutdown_kernel)(now=True)
