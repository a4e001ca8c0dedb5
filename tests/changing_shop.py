"""A shop whose products and template can be changed between runs."""

from dataclasses import dataclass, field

from sites import prose

BANNER = "Our summer sale starts on Monday, with free delivery on every order over fifty pounds."


@dataclass
class Product:
    name: str
    price: int
    weight: int
    paragraphs: list


@dataclass
class Shop:
    count: int = 8
    banner: str = ""
    clock: str = "12:00:01"
    design: int = 0
    products: dict = field(default_factory=dict)

    def __post_init__(self):
        for at in range(self.count):
            self.products[f"/p{at}"] = Product(f"Item {at}", 10 + at, 3 + at, [prose(f"{at}.{n}") for n in range(3)])

    def pages(self):
        links = "".join(f'<li><a href="/p{at}">Number {at}</a></li>' for at in range(self.count))
        pages = {path: self.framed(one.name, self.shown(one)) for path, one in self.products.items()}
        return pages | {"/": self.framed("Shop", f"<ul>{links}</ul>")}

    def shown(self, one):
        facts = f"<tr><th>Weight</th><td>{one.weight} kg</td></tr><tr><th>Maker</th><td>Mill {one.name}</td></tr>"
        story = "".join(f"<p>{paragraph}</p>" for paragraph in one.paragraphs)
        return f'<p class="price">£{one.price}.00</p>{story}<table>{facts}</table>'

    def framed(self, title, content):
        mark, motto = "abcdefgh"[self.design], prose(f"motto {self.design}", 8)
        banner = f'<div class="promo"><p>{self.banner}</p></div>' if self.banner else ""
        return (
            f'<html lang="en"><title>{title} - Valley Goods</title><body>{banner}'
            f'<div class="{mark}1"><a href="/">Home</a> <a href="/p1">Best</a><p>{motto}</p></div>'
            f'<div class="{mark}2"><h1>{title}</h1>{content}</div>'
            f'<div class="{mark}3"><p>Page made at {self.clock}. All rights reserved.</p></div>'
        )


def patched(text, diff):
    """Apply a unified diff, checking each line that it removes."""
    lines, shift = text.split("\n") if text else [], 0
    for hunk in ("\n" + diff.removesuffix("\n")).split("\n@@ -")[1:]:
        head, *body = hunk.split("\n")
        start, count = map(int, head.split()[0].split(","))
        at = start - bool(count) + shift
        assert lines[at : at + count] == [line[1:] for line in body if line[0] == "-"]
        lines[at : at + count] = added = [line[1:] for line in body if line[0] == "+"]
        shift += len(added) - count
    return "\n".join(lines)
