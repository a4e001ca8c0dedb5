"""What one cell's text is read as."""

import random
from datetime import date

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal

from threshr.records.cells import spelt
from threshr.tabular.readings import Style, read


@pytest.mark.parametrize(
    ("text", "language", "reading"),
    [
        ("35 min", "en", ("duration", "35", "min")),
        ("1 h 10 min", "en", ("duration", "70", "min")),
        ("1h 5m", "en", ("duration", "65", "min")),
        ("1,5 Std.", "de", ("duration", "90", "min")),
        ("PT1H30M", "en", ("duration", "90", "min")),
        ("5 m", "en", ("number", "5", "m")),
        ("2,5 kg", "de", ("number", "2.5", "kg")),
        ("1.500 kg", "en", ("number", "1.5", "kg")),
        ("1.500 kg", "de", ("number", "1500", "kg")),
        ("17.5 см", "ru", ("number", "17.5", "см")),
        ("-4 °C", "en", ("number", "-4", "°C")),
        ("80%", "en", ("number", "80", "%")),
        ("£1,250.50", "en", ("money", "1250.5", "GBP")),
        ("-€5", "en", ("money", "-5", "EUR")),
        ("$120K", "en", ("money", "120000", "$")),
        ("$1.2 million", "en", ("money", "1.2", "$ million")),
        ("900 € per month", "en", ("money", "900", "EUR per month")),
        ("Saturday, 17 May 2031", "en", ("date", "2031-05-17", "")),
        ("17 mai 2031 à 19:30", "fr", ("datetime", "2031-05-17T19:30:00", "")),
        ("2031-05-17T19:30:00-04:00", "en", ("datetime", "2031-05-17T19:30:00", "")),
        ("12:30 a.m.", "en", ("time", "00:30:00", "")),
        ("3 pm", "en", ("time", "15:00:00", "")),
        ("Yes", "en", ("boolean", "true", "")),
        ("Nein", "de", ("boolean", "false", "")),
        ("✓", "en", ("boolean", "true", "")),
        ("https://a.test/x?y=1", "en", ("link", "https://a.test/x?y=1", "")),
        ("https://a.test/x.JPG", "en", ("image", "https://a.test/x.JPG", "")),
    ],
)
def test_a_value_is_read(text, language, reading):
    assert read(text, Style(language))[:3] == reading


@pytest.mark.parametrize(
    "text",
    ["01234", "9780306406157", "1-202-555-0100", "£5 – £9", "9:00–10:30", "01/02/2031", "23 Jan", "1.2.3", "Room 5",
     "3 x 4 cm", "25:00", "javascript:alert(1)", "Ja"],
)  # fmt: skip
def test_a_code_a_range_or_what_is_ambiguous_stays_text(text):
    assert read(text, Style("en")).type == "text"


def test_units_of_one_measure_convert():
    grams, kilos, rooms = (read(text, Style("de")) for text in ("500 Gramm", "2 kg", "2 Zimmer"))
    assert (grams.measure, grams.scale / kilos.scale) == (kilos.measure, 0.001)
    assert rooms.measure != kilos.measure
    assert read("1 bedroom", Style("en")).measure == read("2 bedrooms", Style("en")).measure


def test_a_column_shows_how_to_read_its_ambiguous_values():
    style = Style("en").within(["1.234", "2,5", "01/02/2031", "25/12/2031"])
    assert [read(text, style).value for text in ("1.234", "01/02/2031")] == ["1234", "2031-02-01"]


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "pl", "pt-BR"])
def test_numbers_and_dates_come_back_as_their_language_writes_them(language):
    chance, locale = random.Random(language), language.replace("-", "_")
    for _ in range(100):
        number, day = chance.randrange(10**8) / 100, date.fromordinal(chance.randrange(720_000, 750_000))
        written = " ".join(format_decimal(number, locale=locale).split())
        assert float(read(written, Style(language)).value) == number
        assert read(format_date(day, "long", locale), Style(language)).value == day.isoformat()


def test_any_text_has_a_reading_and_one_spelling():
    chance = random.Random(5)
    parts = [*"0123456789 .,:-/$€%PTHMkm²İß_\"'\x00", " min", "May", "pm", "2031", "e9", "９"]
    for _ in range(5000):
        text = "".join(chance.choices(parts, k=chance.randrange(1, 9)))
        reading = read(text, Style("en"))
        assert (reading.value is None) == (reading.type == "text")
        assert reading.type not in ("number", "money", "duration") or abs(float(reading.value)) < float("inf")
        assert spelt(spelt(text)) == spelt(text)
