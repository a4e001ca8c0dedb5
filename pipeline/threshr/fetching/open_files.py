"""Size a fetch task to the process's limit on open files, which every connection counts against."""

import resource
from contextlib import suppress

_WANTED = 16_384


def open_file_limit() -> int:
    """Raise the soft limit towards the hard one, and return how many files may be open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return _WANTED
    wanted = _WANTED if hard == resource.RLIM_INFINITY else min(_WANTED, hard)
    if soft < wanted:
        with suppress(ValueError, OSError):  # macOS may allow less than its hard limit
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]
