"""A seeded site of real pages, views of them, dead links and traps, under URL schemes whose names mean nothing."""

import random
import re
from urllib.parse import parse_qsl

from sites import Reply, link_list, prose

SCHEMES = ["/{a}/{id}", "/{a}/{b}/{id}", "/{a}/{id}.html", "/{a}.php?{b}={id}", "/?{a}={id}", "/{a}/{word}-{id}/"]
PER_LIST = 12


def joined(url, query):
    return url + ("&" if "?" in url else "?") + query


class MadeUpSite:
    """`answer` serves it. `real` holds the paths that a crawl must keep."""

    def __init__(self, seed, per_section=60):
        self._chance = chance = random.Random(seed)
        self._seed, self._next_id = seed, 2
        self._sections = [self._section() for _ in range(2)]
        self._page, self._order, self._day, self._calendar = (self._name() for _ in range(4))
        self._expiry = chance.choice([Reply(status=404), Reply(status=301, headers={"Location": "/"}), None])
        self._expired = set()
        for section in self._sections:
            self._add(section, per_section)

    @property
    def real(self):
        return {path for section in self._sections for path in section["items"]} - self._dead

    def turn_over(self):
        """The oldest third of each section expires, and as many pages appear."""
        for section in self._sections:
            count = len(section["items"]) // 3
            self._expired.update(section["items"][-count:])
            del section["items"][-count:]
            self._add(section, count)

    def answer(self, handler):
        path = handler.path
        if path == "/":
            lists = [(section["list"], f"All of {section['name']}") for section in self._sections]
            return self._html("Home", f"<p>{prose(self._seed)}</p>{link_list(*lists)}")
        if path in self._expired:
            return self._expiry or self._html("Expired", "<p>This one has been taken down by its author.</p>")
        if day := re.fullmatch(rf"/{self._calendar}\?{self._day}=(-?\d+)", path):
            others = [(f"/{self._calendar}?{self._day}={int(day[1]) + step}", f"{step:+}") for step in (-7, -1, 1, 7)]
            return self._html("Diary", f"<p>Nothing at all is planned for day {day[1]}.</p>{link_list(*others)}")
        for section in self._sections:
            if path == section["list"] or path.startswith(section["list"] + "?"):
                return self._listing(section, dict(parse_qsl(path.partition("?")[2])))
            for item in set(section["items"]) - self._dead:
                if path == item:
                    tools = link_list(*self._views(section, item).items())
                    return self._html(self._title(item), f"<p>{prose(item, 48)}</p>", tools)
                if (name := self._views(section, item).get(path)) == section["views"][0]:
                    return self._html(self._title(item), f"<p>{prose(item, 48)}</p>", banner=f"<p>{prose(name, 8)}</p>")
                if name:
                    return Reply(f"{self._title(item)}\n\n{prose(item, 48)}", headers={"Content-Type": "text/plain"})
        return Reply(status=404)

    @property
    def _dead(self):
        return {path for section in self._sections for path in section["dead"]}

    def _name(self):
        return "".join(self._chance.choices("bcdfghjklmnpqrstvwxz", k=self._chance.randint(3, 6)))

    def _section(self):
        names = {"name": self._name(), "a": self._name(), "b": self._name(), "views": [self._name(), self._name()]}
        ways = self._chance.choices(["suffix", "parameter", "folder"], k=2)
        chosen = {"scheme": self._chance.choice(SCHEMES), "list": f"/{self._name()}", "ways": ways}
        return names | chosen | {"items": [], "dead": set()}

    def _add(self, section, count):
        for number in range(self._next_id, self._next_id + count):
            path = section["scheme"].format(id=number, word=self._name(), a=section["a"], b=section["b"])
            section["items"].insert(0, path)
            if self._chance.random() < 0.15:
                section["dead"].add(path)
        self._next_id += count

    def _views(self, section, item):
        views = {}
        for name, way in zip(section["views"], section["ways"], strict=True):
            if way == "folder":
                views[f"/{name}/{re.findall(r'[0-9]+', item)[-1]}"] = name
            elif way == "suffix" and "?" not in item:
                views[f"{item.rstrip('/')}/{name}"] = name
            else:
                views[joined(item, f"{name}=on")] = name
        return views

    def _listing(self, section, query):
        items, at = list(section["items"]), int(query.get(self._page, 1))
        if order := query.get(self._order):
            random.Random(order).shuffle(items)
        base = joined(section["list"], f"{self._order}={order}") if order else section["list"]
        cards = "".join(
            f'<article><h2><a href="{item}">{self._title(item)}</a></h2><p>{prose(item, 8)}</p></article>'
            for item in items[(at - 1) * PER_LIST : at * PER_LIST]
        )
        tools = [(joined(section["list"], f"{self._order}={name}"), name) for name in ("xq", "vk", "zr")]
        tools += [(joined(base, f"{self._page}={at + 1}"), section["b"])] * (at * PER_LIST < len(items))
        return self._html(f"All of {section['name']}", cards, link_list(*tools))

    def _title(self, item):
        return " ".join(prose(f"title {item}", 8).split()[1:5]).capitalize()

    def _html(self, title, body, tools="", banner=""):
        menu = link_list(("/", "Start"), (f"/{self._calendar}?{self._day}=100", self._calendar))
        main = f"<main>{banner}<h1>{title}</h1>{body}</main>"
        return f'<html lang="en"><title>{title}</title><body><nav>{menu}</nav>{main}<nav>{tools}</nav></body></html>'
