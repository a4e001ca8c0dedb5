"""Files for `add`, as programs, people and spreadsheets save them."""

import csv
import io
import json
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from threshr.errors import UsageError
from threshr.pages.added import added_responses
from threshr.pages.added_values import read_values

CLEAN = [
    {"id": "a", "text": 'Wheat, "winter"\nand spring', "published": "2024-03-05", "price": 12.5, "in_stock": True},
    {"id": "b", "text": "Rye", "published": "2024-04-25", "price": 1234.0, "in_stock": False},
]


@pytest.fixture
def read(tmp_path):
    def documents(text):
        (path := tmp_path / "documents").write_text(text)
        return [{"id": one.url[4:], **json.loads(one.body)} for one in added_responses(path, datetime.now(UTC))]

    return documents


def lines(documents):
    return "\n".join(map(json.dumps, documents))


def changed(**columns):
    return [one | {name: values[at] for name, values in columns.items()} for at, one in enumerate(CLEAN)]


def sheet(documents, delimiter):
    file = io.StringIO()
    rows = [["Our grain"], [], map(str.title, documents[0]), *(one.values() for one in documents)]
    csv.writer(file, delimiter=delimiter).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(CLEAN),
        json.dumps(CLEAN, indent=2),
        lines({key.upper(): value for key, value in one.items()} for one in CLEAN),
        lines(changed(published=["2024/03/05", "25 Apr 2024"], price=["12.5", "1,234.00"])),
        lines(changed(published=["05.03.2024", "25.04.2024"], price=["12,5", "1.234"])),
        lines(changed(published=["3/5/2024", "4/25/2024"], in_stock=["Yes", "FALSE"])),
        lines(changed(price=["１２．５", "1.234E+03"])),
        sheet(CLEAN, ","),
        sheet(changed(published=["05.03.2024", "25.04.2024"], price=["12,50", "1.234,00"]), ";"),
    ],
)
def test_each_way_to_save_them_gives_the_same_documents(read, text):
    assert read(text) == CLEAN


def test_other_fields_change_only_if_all_their_values_are_dates_or_numbers(read):
    kept = {"version": ["1.10", "1.9"], "zip": ["01234", "99999"], "note": ["5 March 2024", "Sown on 5 March 2024"]}
    written = changed(sown=["March 5, 2024", "2024.4.25"], weight=["-0,5", "1.200"], price=["€3", "4 EUR"], **kept)
    expected = changed(
        sown=["2024-03-05", "2024-04-25"], weight=[-0.5, 1200], price=[3, 4], currency=["EUR"] * 2, **kept
    )
    assert read(lines(written)) == expected


def test_a_value_that_is_no_date_or_number_is_named_and_kept_apart(read, caplog):
    _, second = read(lines(changed(published=["2024", "spring"], price=["3", "#DIV/0!"])))
    assert "published" not in second and second["attributes"] == {"published": "spring", "price": "#DIV/0!"}
    assert 'documents:2: published is "spring"' in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines(changed(published=["2024-01-01", "01/02/2024"])), ":2: .*tells the day from the month"),
        (lines(changed(price=["1.234", "7"], text=["7", "8"])), ":1: .*tells its decimal mark"),
        ('[\n{"id": 1, "text": "a"},\n{"id": 2, “text”: "b"}]', ":3: not valid JSON.*left double quotation mark"),
        ('{"id": 1, "text": "a"} {"id": 1, "text": "b"}', ':1: the id "1" is on line 1 too'),
        ("id,text\n1,wheat, rye", ':2: "rye" stands in a column that has no name'),
        ("name,words\n1,wheat", "nor a table with the columns id"),
    ],
)
def test_what_is_in_doubt_is_refused_with_its_line_and_cause(read, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(text)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.dates(date(1900, 1, 1), date(2099, 12, 31)), max_size=4),
    st.sampled_from(["%d.%m.%Y", "%m/%d/%Y", "%d-%m-%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%d-%b-%Y"]),
)
def test_one_telling_date_decides_for_the_whole_file(days, form):
    days = [*days, date(2024, 4, 25)]
    documents = [("", {"published": day.strftime(form)}) for day in days]
    read_values(documents)
    assert [fields["published"] for _, fields in documents] == [day.isoformat() for day in days]
