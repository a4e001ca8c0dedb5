"""What a request brings, within limits: its parameters, and a form from one of our own pages."""

from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

from fastapi import Depends, HTTPException, Request

from threshr.errors import UsageError

LONGEST_INPUT = 60_000  # bytes of a query string or a form


def check_length(request: Request) -> None:
    if len(request.scope["query_string"]) > LONGEST_INPUT:
        raise HTTPException(414, f"The address is longer than {LONGEST_INPUT:,} bytes. Shorten the query.")


def whole_number(request: Request, name: str, default: int, least: int, most: int) -> int:
    typed = request.query_params.get(name) or str(default)
    if not (typed.isascii() and typed.isdigit() and len(typed) < 10 and least <= int(typed) <= most):
        raise UsageError(f"{name} cannot be {typed[:40]!r}.", f"give a whole number from {least} to {most:,}.")
    return int(typed)


def several(request: Request, name: str, most: int) -> list[str]:
    values = list(dict.fromkeys(filter(None, request.query_params.getlist(name))))
    if len(values) > most:
        raise UsageError(f"{name} is given {len(values):,} times.", f"give it at most {most} times.")
    return values


async def _own_form(request: Request) -> dict[str, str]:
    if not _is_from_own_page(request):
        raise HTTPException(403, "This request did not come from one of threshr's own pages, so nothing was changed.")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > LONGEST_INPUT:
            raise HTTPException(413, f"The form is larger than {LONGEST_INPUT:,} bytes.")
    return dict(parse_qsl(body.decode(errors="replace")))


def _is_from_own_page(request: Request) -> bool:
    """A page can forge neither header. Browsers send the first only to HTTPS and loopback."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    try:
        return urlsplit(request.headers.get("origin", "")).netloc == (request.headers.get("host") or None)
    except ValueError:
        return False


OwnForm = Annotated[dict[str, str], Depends(_own_form)]
