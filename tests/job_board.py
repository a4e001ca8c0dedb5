"""A board of jobs, each with a page of its own or only as an entry of a paged list."""

from templated import html, name, prose

FIRMS = ["Acme", "Birch & Sons", "Cobalt", "Dunlin Works", "Elm Street Bakery"]
TOWNS = ["Boston", "Leeds", "Porto", "Turku"]
LEVELS = ["Junior", "Senior", "Lead"]


def facts(n):
    return FIRMS[n % 5], TOWNS[n % 4], LEVELS[n % 3], f"£{30 + n},500"


def job(n, meta=None, head="", after=""):
    firm, town, level, pay = facts(n)
    usual = f'<div class="meta"><strong class="firm">{firm}</strong> · {town} <span class="level">{level}</span></div>'
    text = f"<p>{prose((n, 1))}</p><p>{prose((n, 2))}</p>"
    meta = usual if meta is None else meta.format(firm=firm, town=town, level=level, pay=pay, n=n)
    return html(name(n), f'<div class="job"><h1>{name(n)}</h1>{meta}{text}{after}</div>', head)


def jobs(count=12, **options):
    return {f"/jobs/{n}": job(n, **options) for n in range(count)}


def entry(n):
    firm, town, _, pay = facts(n)
    line = f'<span class="firm">{firm}</span> <span class="town">{town}</span> <span class="pay">{pay}</span>'
    return f'<div class="vacancy"><h3>{name(n)}</h3><p>{line}</p><p class="about">{prose(n, 25)}</p></div>'


def paged_list(count, size, entry=entry, pinned=()):
    paths = ["/vacancies", *(f"/vacancies?page={number + 1}" for number in range(1, -(-count // size)))]
    pager = "".join(f'<a href="{path}">{number}</a> ' for number, path in enumerate(paths, 1))
    pages = {}
    for number, path in enumerate(paths):
        numbers = dict.fromkeys([*pinned, *range(number * size, min(count, (number + 1) * size))])
        title = "Vacancies" + f" – page {number + 1}" * bool(number)
        pages[path] = html(title, f"<main><h1>{title}</h1>{''.join(map(entry, numbers))}<nav>{pager}</nav></main>")
    return pages
