"""What a round's fetch and the download of one URL must agree on: whom they trust, and what a sitemap is."""

from collections.abc import Iterable

from threshr.documents.sniffing import sniff_type
from threshr.fetching.credentials import SeedHosts
from threshr.records.fetching import Response
from threshr.settings import Settings
from threshr.urls.normalise import Normaliser


def seed_hosts(settings: Settings, seeds: Iterable[str], also_reachable: Iterable[str] = ()) -> SeedHosts:
    """A log-in form may lie at a private address too."""
    logins = (own.login.url for own in settings.hosts.values() if own.login)
    return SeedHosts(seeds, [*also_reachable, *filter(None, map(Normaliser(), logins))])


def is_sitemap(response: Response) -> bool:
    """The protocol lets a feed stand for one, and either may be packed."""
    return sniff_type(response.url, response.body or b"", "") in ("sitemap", "feed", "gzip")
