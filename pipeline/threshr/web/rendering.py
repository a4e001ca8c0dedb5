"""Templates. Every link is relative, so the app works under any prefix."""

from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from threshr.output.wording import counted, highlighted_runs, percent
from threshr.records.reasons import in_words
from threshr.web import wording
from threshr.web.marked_lines import marked_lines


def link(screen: str, /, **parameters: Any) -> str:
    """The address of a screen of the same crawl, less the parameters that are empty."""
    query = urlencode({name: value for name, value in parameters.items() if value}, doseq=True)
    return f"./{screen}?{query}" if query else f"./{screen}"


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"link": link, "highlighted_runs": highlighted_runs, "marked_lines": marked_lines}
_templates.tests["web_address"] = lambda url: url.startswith(("http://", "https://"))
_templates.filters |= {
    "number": wording.number,
    "counted": counted,
    "percent": percent,
    "from_now": wording.from_now,
    "sentence": wording.sentence,
    "short_url": wording.short_url,
    "in_words": lambda reason: wording.plain(in_words(reason)),
    "plain": wording.plain,
    "settings_behind": lambda reason: wording.settings_named(in_words(reason)),
}


def compile_templates() -> None:
    for name in _templates.list_templates():
        _templates.get_template(name)


def render(request: Request, template: str, /, **values: Any) -> HTMLResponse:
    path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
    root = "../" * (path.count("/") - 1) or "./"
    shown, has_list = getattr(request.state, "shown", None), hasattr(request.app.state, "folders")
    base = f"{root}crawls/{quote(shown.name)}/" if shown and has_list else root
    frame = {"root": root, "base": base, "shown": shown, "has_list": has_list, "screen": template}
    frame |= {"has_schedule": request.app.state.runner.has_schedule, "done": request.query_params.get("done", "")}
    return HTMLResponse(_templates.get_template(f"{template}.html").render(frame | values))
