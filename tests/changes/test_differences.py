"""What counts as a change between two versions of a page."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from changing_shop import patched
from threshr.pages.clocks import clock_lines
from threshr.pages.differences import comparable_fields, line_changes, unified
from threshr.pages.site_changes import Body, Reading, as_compared, changes_between

TEXTS = st.lists(st.sampled_from(["", "a", "b", "c", "-a", "+b", "@@ -1,1 +1,1 @@", "d\te"]), max_size=12).map(
    "\n".join
)
NOON = datetime(2031, 5, 17, 12, 0, 7, tzinfo=UTC)


def lines_in(hunks):
    return (
        [line for hunk in hunks for line in hunk.removed if line],
        [line for hunk in hunks for line in hunk.added if line],
    )


def compared(stored, reread, later, fields=("{}", "{}", "{}")):
    page = SimpleNamespace(parsed=SimpleNamespace(title="", text=reread, fields=fields[1]))
    earlier, later = Reading.of("", stored, fields[0]), Reading.of("", later, fields[2])
    return changes_between(as_compared(earlier, later, Body(NOON, False, lambda: page), None), later)


@given(TEXTS, TEXTS)
def test_a_diff_turns_one_text_into_the_other(old, new):
    assert patched(old, unified(line_changes(old, new))) == new


def test_past_the_limit_the_lines_between_the_first_and_the_last_difference_are_replaced(monkeypatch):
    old, new = "top\na\nb\nc\nd\nend", "top\nd\nb\nc\na\nend"
    assert lines_in(line_changes(old, new)) == (["a", "d"], ["d", "a"])
    monkeypatch.setattr("threshr.pages.differences.MAX_ALIGNED_LINES", 3)
    assert unified(line_changes(old, new)) == "@@ -2,4 +2,4 @@\n-a\n-b\n-c\n-d\n+d\n+b\n+c\n+a\n"


@given(TEXTS, TEXTS)
def test_an_earlier_body_that_reads_as_the_later_in_either_way_is_no_change(other, later):
    assert compared(later, other, later) == ({}, [])
    assert not later or compared(other, later, later) == ({}, [])


@given(TEXTS, TEXTS)
def test_under_one_template_every_line_that_differs_is_a_change(earlier, later):
    removed, added = lines_in(compared(earlier, earlier, later)[1])
    assert set(removed) >= set(earlier.split("\n")) - set(later.split("\n")) - {""}
    assert set(added) >= set(later.split("\n")) - set(earlier.split("\n")) - {""}


def test_an_edit_stands_out_from_a_better_template_and_a_new_design_at_once():
    stored, reread = "Rye\n\nIt is 9\n\nShare this", "Old menu\n\nRye\n\nIt is 9\n\nA note that was cut"
    fields = '{"price": 9, "author": "Shop"}', '{"price": 4, "size": "L"}', '{"price": 8, "size": "L"}'
    changed, hunks = compared(stored, reread, "Rye\n\nIt is 8\n\nA note that was cut", fields)
    assert changed == {"price": [9, 8]} and unified(hunks) == "@@ -3,1 +3,1 @@\n-It is 9\n+It is 8\n"


def test_a_modified_date_is_a_change_only_beside_another_and_raw_data_never():
    def reading(text, day):
        return Reading.of("Rye", text, f'{{"modified": "2031-05-{day}", "structured": {{"at": {day}}}}}')

    assert changes_between(reading("a", 17), reading("a", 18)) == ({}, [])
    assert changes_between(reading("a", 17), reading("b", 18))[0] == {"modified": ["2031-05-17", "2031-05-18"]}
    assert comparable_fields("Rye", '{"attributes": {"Net weight": "2 kg"}}') == {
        "title": "Rye",
        "attributes.Net weight": "2 kg",
    }


@pytest.mark.parametrize(
    ("old", "new", "hours", "is_clock"),
    [
        ("Made at 14:00:07 CEST", "Made at 15:00:09 CEST", 1, True),
        ("It is 11:01 am", "It is 2:01 PM", 3, True),
        ("Sat, 17 May 2031 12:00:07 GMT", "Sun, 18 May 2031 12:00:08 GMT", 24, True),
        ("2031-05-17T12:00:07.123Z", "2031-05-24T12:00:05.9Z", 168, True),
        ("We open at 9:00", "We open at 10:00", 1, False),
        ("The train leaves at 9:17", "The train leaves at 9:47", 1, False),
        ("£17 as of 12:00:07", "£18 as of 12:00:08", 24, False),
        ("Won in 2:03:59", "Won in 2:03:23", 24, False),
        ("The bus leaves at 9:17", "The bus leaves at 9:18", 24, False),
        ("Open 9:01 to 17:01", "Open 10:01 to 17:01", 1, False),
    ],
)
def test_a_clock_moves_on_by_the_time_between_the_fetches(old, new, hours, is_clock):
    found = clock_lines(line_changes(old, new), NOON, NOON + timedelta(hours=hours))
    assert found == ({old, new} if is_clock else set())
