"""An admin interface in one language and in the URL style of one framework, with the links of admin_links.toml."""

import html
import tomllib
from pathlib import Path

from sites import prose

LANGUAGES = ("en", "de", "fr", "es", "ja")
LINKS = tomllib.loads(Path(__file__).with_name("admin_links.toml").read_text())
RECORDS = {
    "user": {3: "Ada Quill", 7: "Bram Oakes", 12: "Cleo Marsh"},
    "ticket": {101: "Printer jams on labels", 102: "Delete old backups", 104: "Cannot send mail"},
}
TOKEN = "9f2c41d7a0b85e63c1f4"


def _pascal(word):
    return word.title().replace("_", "")


def _camel(word):
    return word[0] + _pascal(word)[1:]


# For each: a list, a record, a link about a record, and a link about the whole site. `w` is the link's word.
STYLES = {
    "rails": lambda n, i, w: (f"/admin/{n}s", f"/admin/{n}s/{i}", f"/admin/{n}s/{i}/{w}", f"/admin/{w}"),
    "django": lambda n, i, w: (
        f"/admin/desk/{n}/",
        f"/admin/desk/{n}/{i}/change/",
        f"/admin/desk/{n}/{i}/{w.replace('_', '-')}/",
        f"/admin/{w.replace('_', '-')}/",
    ),
    "asp.net": lambda n, i, w: (
        f"/Admin/{_pascal(n)}s",
        f"/Admin/{_pascal(n)}s/Details/{i}",
        f"/Admin/{_pascal(n)}s/{_pascal(w)}/{i}",
        f"/Admin/Home/{_pascal(w)}",
    ),
    "struts": lambda n, i, w: (
        f"/admin/{n}List.do",
        f"/admin/{n}.do?id={i}",
        f"/admin/{_camel(w)}{_pascal(n)}.do?id={i}",
        f"/admin/{_camel(w)}.do",
    ),
    "joomla": lambda n, i, w: (
        f"/admin/index.php?option=com_desk&view={n}s",
        f"/admin/index.php?option=com_desk&view={n}&id={i}",
        f"/admin/index.php?option=com_desk&task={n}.{_camel(w)}&id={i}",
        f"/admin/index.php?option=com_desk&task={_camel(w)}",
    ),
}


class Admin:
    """`actions` and `readings` give the kind of link behind each path."""

    def __init__(self, language, style, links=LINKS):
        self._language, self._style, self._links = language, STYLES[style], links
        self.pages, self.actions, self.readings = {}, {}, {}
        lists = {noun: self._style(noun, 0, "x")[0] for noun in RECORDS}
        self._menu = "".join(f'<li><a href="{html.escape(path)}">{noun.title()}s</a>' for noun, path in lists.items())
        self._menu += "".join(f"<li>{link}" for link in self._placed("menu"))
        self._add("/admin/", "Desk", "")
        for noun, names in RECORDS.items():
            rows = "".join(self._row(noun, number, name) for number, name in names.items())
            self._add(lists[noun], noun, f"<div>{' '.join(self._placed('toolbar'))}</div><table>{rows}</table>")
        self.pages["*"] = "<p>Done.</p>"

    def _row(self, noun, number, name):
        path = self._style(noun, number, "x")[1]
        self._add(path, name, f"<p>{' | '.join(self._placed('record', noun, number))}</p>")
        self.readings[path] = "a record"
        links = " ".join(self._placed("row", noun, number))
        return f'<tr><td><a href="{html.escape(path)}">{name}</a><td>{prose(path, 8)}<td>{links}'

    def _placed(self, place, noun="", number=0):
        for group in ("action", "reading"):
            for kind in (kind for kind in self._links[group] if place in kind["places"]):
                path = self._style(noun or "x", number, kind["word"])[2 if noun else 3]
                if group == "reading" and not noun:
                    path = path.replace("&task=", "&view=")  # as Joomla has it
                if query := kind.get("query"):
                    path += ("&" if "?" in path else "?") + query.format(token=TOKEN)
                (self.actions if group == "action" else self.readings)[path] = kind["name"]
                label = html.escape(kind["labels"][LANGUAGES.index(self._language)])
                if group == "reading":
                    self.pages[path] = self._page(path, kind["name"], "", menu="")
                markup = kind.get("markup", '<a href="{href}">{label}</a>')
                yield markup.replace("{href}", html.escape(path)).replace("{label}", label)

    def _add(self, path, title, body):
        self.pages[path] = self._page(path, title, body, self._menu)

    def _page(self, path, title, body, menu):
        content = f"<h1>{title}</h1><p>{prose(path)}</p>{body}"
        return f'<html lang="{self._language}"><title>{title}</title><nav><ul>{menu}</ul></nav><main>{content}</main>'
