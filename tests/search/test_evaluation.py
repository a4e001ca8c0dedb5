"""The measures against values worked out on paper, and the files that they are read from."""

import math
import random
from statistics import fmean
from xml.etree import ElementTree

import pypdfium2
import pytest
from PIL import Image

from threshr.errors import UsageError
from threshr.search.curves import draw_curves
from threshr.search.evaluation import RECALL_LEVELS, interpolated_precision, measure, p_value
from threshr.search.judgments import document_key, read_judgments, read_queries


def test_the_measures_of_a_worked_example():
    rankings = {"1": ["x", "a", "y", "b"], "empty": [], "unjudged": ["a"]}
    judgments = {"1": {"a": 2, "b": 1, "c": 1, "x": -1}, "empty": {"a": 1}, "unasked": {"a": 1}}
    scores = measure(rankings, judgments, cutoff=2)
    ndcg = (2 / math.log2(3)) / (2 + 1 / math.log2(3))
    expected = {"P@2": 1 / 2, "R@2": 1 / 3, "F@2": 0.4, "MAP": (1 / 2 + 2 / 4) / 3, "MRR": 1 / 2, "nDCG@2": ndcg}
    assert scores == {name: {"1": pytest.approx(value), "empty": 0} for name, value in expected.items()}
    assert interpolated_precision(rankings, judgments)[::5] == [0.25, 0.25, 0]


def test_the_measures_equal_trec_eval_s():
    ir_measures = pytest.importorskip("ir_measures")
    chance, pages = random.Random(0), [f"d{n}" for n in range(40)]
    rankings = {str(n): chance.sample(pages, chance.randint(1, 40)) for n in range(200)}
    judgments = {
        n: {page: chance.randrange(4) for page in chance.sample(pages, chance.randint(1, 30))} | {"d0": 1}
        for n in rankings
    }
    run = {query: {page: -float(rank) for rank, page in enumerate(ranked)} for query, ranked in rankings.items()}

    def expected(name):
        return {
            one.query_id: one.value for one in ir_measures.iter_calc([ir_measures.parse_measure(name)], judgments, run)
        }

    scores = measure(rankings, judgments, cutoff=7)
    for name in ("P@7", "R@7", "MAP", "MRR", "nDCG@7"):
        assert scores[name] == pytest.approx(expected(name)), name
    curve = [fmean(expected(f"IPrec@{level}").values()) for level in RECALL_LEVELS]
    assert interpolated_precision(rankings, judgments) == pytest.approx(curve)


def test_a_curve_is_drawn_in_each_format(tmp_path):
    curves = {"current": [0.5] * 11, "a<b & c": [1 - level for level in RECALL_LEVELS]}
    for name in ("curve.svg", "curve.PNG", "curve.pdf"):
        draw_curves(curves, tmp_path / name)
    svg = ElementTree.parse(tmp_path / "curve.svg").getroot()
    assert set(curves) <= set(svg.itertext())
    [level] = (
        points
        for line in svg
        if len(points := line.get("points", "").split()) == 11 and points[0][-5:] == points[-1][-5:]
    )
    x, y = map(float, level[1].split(","))
    red, _, blue = Image.open(tmp_path / "curve.PNG").getpixel((x, y))
    assert blue > 2 * red
    assert pypdfium2.PdfDocument(tmp_path / "curve.pdf")[0].get_size() == (432, 324)
    with pytest.raises(UsageError, match="cannot be written"):
        draw_curves(curves, tmp_path / "no" / "curve.png")


def test_the_significance_test_is_paired_and_two_sided():
    first = {str(n): n / 10 for n in range(6)}
    assert p_value(first, {query: value + 0.01 for query, value in first.items()}) == pytest.approx(2 / 2**6)
    assert p_value(first, first) == 1


def test_judged_names_meet_the_urls_of_results():
    assert document_key("doc:a%2Fb") == document_key("a/b")
    assert document_key("https://example.org/caf%C3%A9") == document_key("https://Example.org/café#top")
    assert document_key("https://example.org/") == document_key("https://example.org") != document_key("example.org")


@pytest.mark.parametrize(
    "text",
    ["7 0 d1 2\n", "# note\n\n7\tQ0\td1\t2\t\r\n", "query-id\tcorpus-id\tscore\n7\td1\t2", '"7";0;"d1";2,0\n;;;'],
)
def test_judgments_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "qrels").write_text(text, encoding="utf-16")
    assert read_judgments(tmp_path / "qrels") == {"7": {"d1": 2}}


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_queries, "1\trye\n2 oats", "file:2: the line has no tab"),
        (read_queries, "1\trye\n1\toats", "file:2: the id '1' is used twice"),
        (read_queries, "id\tquery\n", "holds 0 queries"),
        (read_judgments, "1 0 a 1\n1 0 b", "file:2: the line has 3 columns"),
        (read_judgments, "1 0 a yes", "file:1: the grade 'yes'"),
        (read_judgments, "1 0 a 1\n1 0 a 0", "file:2: 'a' has two grades"),
    ],
)
def test_a_bad_line_is_named(tmp_path, read, text, message):
    (tmp_path / "file").write_text(text)
    with pytest.raises(UsageError, match=message):
        read(tmp_path / "file")


@pytest.mark.parametrize("mark", "\t;,| ")
def test_judgments_are_read_below_a_title_and_a_header_with_any_delimiter(tmp_path, mark):
    rows = [["Judged in spring"], [], ["Query", "Document", "Grade"], ["7", "rye", "2"], ["7", "oat", "0"]]
    (path := tmp_path / "qrels.csv").write_text("\n".join(map(mark.join, rows)))
    assert read_judgments(path) == {"7": {"rye": 2, "oat": 0}}
