"""Every error that threshr raises on purpose. Each names its cause and, where there is one, the fix."""

from collections.abc import Iterable


class ThreshrError(Exception):
    """Something outside the user's command went wrong: a full disk, a service that is down."""

    exit_status = 1

    def __init__(self, cause: str, fix: str = "", where: str = "") -> None:
        super().__init__(cause, fix, where)  # all three, so that the error survives the trip from a Dask worker
        self.cause, self.fix, self.where = cause, fix, where

    def __str__(self) -> str:
        text = f"{self.where}: {self.cause}" if self.where else self.cause
        return f"{text}\n  fix: {self.fix}" if self.fix else text


class UsageError(ThreshrError):
    """A mistake in a command, a setting or a file that the user wrote."""

    exit_status = 2


class CrawlBusyError(UsageError):
    """Another writer holds the crawl's lease."""


class PageNotFoundError(UsageError):
    """The crawl has no page at a URL."""


class IndexUnavailableError(ThreshrError):
    """The search back end cannot be reached. The changes for it wait for the next round."""


class DamagedCrawlError(ThreshrError):
    """A file in the crawl's folder is missing, cut short or changed."""

    def __init__(self, cause: str, fix: str = "", where: str = "") -> None:
        super().__init__(cause, fix or "restore it from a backup, or run `threshr verify --repair`.", where)


def suggest(wrong: str, choices: Iterable[str], noun: str = "Choices") -> str:
    """Word the fix for a name that is not one of `choices`."""
    from difflib import get_close_matches

    names = sorted(choices)
    close = get_close_matches(wrong, names, n=1)
    guess = f'did you mean "{close[0]}"? ' if close else ""
    return f"{guess}{noun}: {', '.join(names)}."
