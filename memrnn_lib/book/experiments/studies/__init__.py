"""The measurements that are made on a trained run. Each one yields a few named tables.

A study imports torch only when it runs, so that reading its results stays quick. To add one,
list a `Study` in the ``STUDIES`` of a module here; a plan then asks for it by its name.
"""

from . import hulls, memory, spans

STUDIES = {each.name: each for part in (hulls, memory, spans) for each in part.STUDIES}
