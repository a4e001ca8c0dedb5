"""All that a round's tasks need, for the fork server to import once. Its workers then start at once, and share it.

Nothing else may import this module. It must start no thread and open no database, since neither survives a fork.
"""

import gc
import signal
from contextlib import suppress
from importlib import import_module

from threshr.errors import ThreshrError

_usual = signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C would print a traceback of these imports
for _name in ("distributed", "pyarrow.parquet", "threshr.rounds.order", "threshr.search.embedded.writing"):
    import_module(_name)
with suppress(ThreshrError):  # the first task that needs it tries again, and reports it
    import_module("threshr.outline.language").language_model()
gc.freeze()  # a collection would write to every object, and so give each worker its own copy
signal.signal(signal.SIGINT, _usual)
