"""Files on disk: their formats, the folders that hold them, and how a result is looked up.

Start at `lookup.Store`, which finds a result among the recorded ones and then in the cache.
"""

from .formats import Record, read_arrays, read_record, write_arrays, write_record
from .formats import write_bytes, write_text
from .lookup import CACHED, COMPUTED, RECORDED, Store, default_store, entry_name, waiting_for
from .lookup import cache_dir, cores, recorded_dir, sources_dir
from .outputs import Output
