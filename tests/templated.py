"""Made-up pages in one template, to learn from without a crawl."""

import json

import duckdb

import sites
from threshr.documents import read_document
from threshr.settings import Settings
from threshr.urls.normalise import Normaliser

DB = duckdb.connect()
MENU = '<div class="top"><a href="/">Home</a> <a href="/about">About us</a> <a href="/help">Help</a></div>'
FOOTER = '<div class="end">Made by the Valley Society.</div>'


def prose(seed, words=40):
    return sites.prose(str(seed), words)


def name(n):
    return f"{prose(('name', n), 2).rstrip('.')} {n}".capitalize()


def price(n):
    return f"£{10 + n * 7 % 190}.50"


def html(title, body, head=""):
    return f'<html lang="en"><title>{title} | Valley</title>{head}<body>{MENU}{body}{FOOTER}'


def read(pages):
    resolve = Normaliser().resolve
    return {
        path: read_document(f"http://farm.test{path}", page.encode(), "text/html; charset=utf-8", Settings(), resolve)
        for path, page in pages.items()
    }


def fields(page):
    return json.loads(page.parsed.fields)


def story(n, before="", amid="", after=""):
    text = f"<p>{prose((n, 1))}</p>{amid}<p>{prose((n, 2))}</p>"
    return html(name(n), f'<div class="story">{before}<h1>{name(n)}</h1>{text}{after}</div>')


def own_text(n):
    return f"{name(n)}\n\n{prose((n, 1))}\n\n{prose((n, 2))}"


def cards(numbers):
    card = '<div class="card"><a href="/cat">Lamps</a><h3><a href="/p{}">{}</a></h3><span class="price">{}</span></div>'
    return "".join(card.format(n, name(n), price(n)) for n in numbers)


def product(n, extra=""):
    words = prose(n, 5 + n * 11 % 36)
    body = f'<h1>{name(n)}</h1><p class="price">{price(n)}</p><div class="desc"><p>{words}</p></div>{extra}'
    return html(f"Buy {name(n)} online at low prices", f'<div class="product">{body}</div>')
