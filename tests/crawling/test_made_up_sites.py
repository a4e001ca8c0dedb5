"""Whatever a site's URLs look like, and as its pages come and go, no real page is missing when a run ends."""

import os

import pytest

from made_up_site import MadeUpSite
from sites import searchable


@pytest.mark.parametrize("seed", range(int(os.environ.get("THRESHR_TEST_SITES", 4))))
def test_every_real_page_is_kept_within_four_requests_each(serve, new_crawl, seed):
    made_up = MadeUpSite(seed)
    site = serve({"*": made_up.answer})
    crawl = new_crawl(site)
    ever_real = set()
    for run in range(3):
        crawl.run(refetch=run > 0)
        assert made_up.real - searchable(crawl) == set()
        ever_real |= made_up.real
        assert len(site.paths if run == 0 else set(site.paths)) <= 4 * len(ever_real)  # a refetch asks for each again
        made_up.turn_over()
