"""A correction goes into threshr.toml, and all else there stays as it was."""

import pytest

from threshr import Crawl
from threshr.errors import UsageError
from threshr.execution.workspace import Workspace
from threshr.operations.correcting.correction import Correction
from threshr.operations.correcting.saving import save_correction
from threshr.store.folder import SETTINGS, CrawlFolder

INCLUDE, EXCLUDE, TITLE = (("hosts", "farm.test", key) for key in ("include", "exclude", "title"))
KEEP = ("scope", "keep")


@pytest.fixture
def folder(tmp_path):
    return CrawlFolder(Crawl.create(tmp_path / "crawl").folder)


def saved(folder, text, values, overrides=None):
    folder.storage.write(SETTINGS, text.encode())
    save_correction(Workspace.open(folder, overrides), Correction.of("try", values))
    return folder.storage.read(SETTINGS).decode()


@pytest.mark.parametrize(
    ("before", "values", "after"),
    [
        ("# Mine\n[fetch]\ndelay = 2  # slow\n", {INCLUDE: ["p"]}, '{}\n[hosts."farm.test"]\ninclude = ["p"]\n'),
        (
            '[hosts."Farm.test"]\nexclude = [\n  ".ad",  # loud\n  "p",\n]\n',
            {INCLUDE: ["p"], EXCLUDE: [".ad"]},
            '[hosts."Farm.test"]\nexclude = [\n  ".ad",  # loud\n]\ninclude = ["p"]\n',
        ),
        ('[hosts."farm.test"]\ntitle = "h1"\n', {TITLE: ["h2", "h1"]}, '[hosts."farm.test"]\ntitle = ["h2", "h1"]\n'),
        (
            '[hosts."farm.test"]\r\ntitle = ["h1", "h2"]\r\n',
            {TITLE: ["h2", "h1"]},
            '[hosts."farm.test"]\r\ntitle = ["h2", "h1"]\r\n',
        ),
        ("[scope]\nkeep = ['a']  # mine\n", {KEEP: ["a", r"b\.c"]}, "[scope]\nkeep = ['a', 'b\\.c']  # mine\n"),
        (
            "[scope]\nkeep = [\n  'a',  # one\n  'b',\n]\n",
            {KEEP: ["b", "a", "c"]},
            '[scope]\nkeep = [\n  "b",\n  \'a\',  # one\n  "c",\n]\n',
        ),
    ],
)
def test_comments_and_layout_stay(folder, before, values, after):
    assert saved(folder, before, values) == after.format(before)


@pytest.mark.parametrize(
    "before",
    [
        'hosts."farm.test".delay = 2\n[fetch]\ndelay = 1\n',
        'hosts = {"other.test" = {delay = 2}}\n',
        '[hosts]\n"farm.test" = {delay = 2}\n',
        '[hosts."a.test"]\ndelay = 2\n[fetch]\ndelay = 1\n[hosts."farm.test".headers]\nX-From = "me"\n',
        "[[parse.fields]]\nname = 'cost'\ncss = 'b'",
    ],
)
def test_any_way_to_write_the_file_takes_a_rule(folder, before):
    selector = "p.it\\'s > b.q\\000022"
    saved(folder, before, {INCLUDE: [selector]})
    assert Workspace.open(folder).settings.for_host("farm.test").include == (selector,)


@pytest.mark.parametrize(
    ("selector", "overrides", "cause"),
    [("p", {"hosts.farm.test.include": "b"}, "given by --set"), ("p[", {}, "not a CSS selector")],
)
def test_a_rule_that_would_not_work_is_not_saved(folder, selector, overrides, cause):
    with pytest.raises(UsageError, match=cause):
        saved(folder, "# Mine\n", {INCLUDE: [selector]}, overrides)
    assert folder.storage.read(SETTINGS) == b"# Mine\n"


def test_an_edit_that_was_made_meanwhile_is_not_lost(folder):
    workspace = Workspace.open(folder)
    folder.storage.write(SETTINGS, b"# Newer\n")
    with pytest.raises(UsageError, match="edited meanwhile"):
        save_correction(workspace, Correction.of("try", {INCLUDE: ["p"]}))
    assert folder.storage.read(SETTINGS) == b"# Newer\n"


def test_a_crawl_in_s3_takes_a_rule(s3, serve):
    index = {"index.backend": "opensearch", "index.url": serve({}).origin}  # which is asked nothing
    folder = CrawlFolder(Crawl.create(s3.new_url(), settings=index).location)
    before = folder.storage.read(SETTINGS)
    save_correction(Workspace.open(folder), Correction.of("try", {INCLUDE: ["p"]}))
    assert folder.storage.read(SETTINGS) == before + b'\n[hosts."farm.test"]\ninclude = ["p"]\n'
