"""Seeded sites with all that moves a score or a status: a menu, redirects, copies, dead ends and other sites."""

import random

from sites import Reply, prose

PAGES = 30


def linked_pages(name, neighbour):
    """`neighbour` is the address of another site, to which some links lead."""
    chance, pages = random.Random(name), {}
    menu = "<nav>" + " ".join(f'<a href="/p{number}">Section {number}</a>' for number in range(3)) + "</nav>"
    for number in range(PAGES):
        targets = [f"/p{child}" for child in range(3 * number + 1, min(3 * number + 4, PAGES))]
        targets += [f"/p{int(PAGES * chance.random() ** 3)}" for _ in range(2)]
        targets += [f"{neighbour}/p{int(PAGES * chance.random() ** 2)}"]
        targets += [[f"/old{number % 3}", f"/gone{number % 2}", f"/copy{number % 3}", "/a.png"][number % 4]]
        targets += ["http://elsewhere.invalid/"] * (number % 3 == 0)
        links = " ".join(
            f'{prose(f"{name}{number}{place}", 9)} <a href="{to}">see {to.rpartition("/")[2]}</a>.'
            for place, to in enumerate(targets)
        )
        text = f"<h1>Page {name}{number}</h1><p>{prose(f'{name}{number}')}</p><p>{'' if number == 21 else links}</p>"
        pages[f"/p{number}"] = f"<title>Page {name}{number}</title>{menu}<main>{text}</main><footer>By us.</footer>"
    pages |= {f"/old{number}": Reply(status=301, headers={"Location": f"/p{20 + number}"}) for number in range(3)}
    return pages | {f"/copy{number}": pages[f"/p{25 + number}"] for number in range(3)}
