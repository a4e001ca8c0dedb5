"""The list of a home's crawls."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response

from threshr.errors import ThreshrError
from threshr.store.folder import CrawlFolder
from threshr.store.lease import current_holder
from threshr.web.rendering import render

router = APIRouter()


@router.get("/")
def crawls(request: Request) -> Response:
    return render(request, "crawls", crawls={name: _glance(path) for name, path in request.app.state.folders().items()})


def _glance(path: Path) -> dict[str, Any]:
    """From the commit alone, so that a long list opens no tables."""
    folder = CrawlFolder(path)
    try:
        return {"commit": folder.head(), "writer": current_holder(folder), "problem": ""}
    except (ThreshrError, OSError) as error:
        return {"commit": None, "writer": None, "problem": str(error)}
