"""Tell why a task failed where people look first: at the end of its log, and in its run's note."""

import logging
import textwrap
from typing import NoReturn

from airflow.sdk import ExceptionRetryPolicy, RetryAction, RetryRule, get_current_context

from threshr.records.printable import printable

CAUSE = "cause"  # the key of its XCom value
_LOG_COLUMNS = 72  # that fit beside a line's time, in Airflow's log view on a laptop
_NOTE_CHARS = 900  # of the 1,000 that Airflow stores
_NOTE_START = "The crawl `"
log = logging.getLogger(__name__)


class Mistake(SystemExit):
    """A failure that no retry mends."""


RETRY_POLICY = ExceptionRetryPolicy(
    rules=[RetryRule(exception=Mistake, action=RetryAction.FAIL, reason="No retry would help")]
)


def fail(cause: str, *, may_pass: bool = False) -> NoReturn:
    """By an exit, since Airflow logs any other exception with a traceback that pushes the cause out of sight."""
    get_current_context()["ti"].xcom_push(CAUSE, cause)
    log.error("%s", _wrapped(cause))
    raise (SystemExit if may_pass else Mistake)(1)


def note_outcome(name: str, cause: str) -> None:
    """A run from the form is called by its time alone, so the note names its crawl. A user's own note stays."""
    context = get_current_context()
    ti, old = context["ti"], context["dag_run"].note or ""
    if not hasattr(ti, "update_dagrun_note") or (old and not old.startswith(_NOTE_START)):  # it is new in Airflow 3.4
        return
    if cause or old:
        ti.update_dagrun_note(cause and f"{_NOTE_START}{_as_code(name, 64)}` failed: `{_as_code(cause, _NOTE_CHARS)}`")


def _as_code(text: str, most_chars: int) -> str:
    """What can stand between backticks. A note is Markdown, and the text may be typed or crawled."""
    return printable(" ".join(text.split())).replace("`", "'")[:most_chars] or " "


def _wrapped(text: str) -> str:
    """An address stays whole, so that it can be copied."""
    wrapper = textwrap.TextWrapper(_LOG_COLUMNS, break_long_words=False, break_on_hyphens=False)
    return "\n".join(wrapper.fill(printable(line.strip())) for line in text.splitlines())
