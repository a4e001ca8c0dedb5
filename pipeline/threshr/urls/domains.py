"""Host names and the domains that they belong to."""

import ipaddress
from functools import cache, lru_cache
from typing import Any


def name_of(host: str) -> str:
    """The host without its port."""
    return host if host.endswith("]") else host.rpartition(":")[0] or host


def site_of(host: str) -> str:
    """The name that a host shares with its `www` twin."""
    return host.removeprefix("www.")


@lru_cache(maxsize=100_000)
def domain_of(host: str) -> str:
    """The registered domain, by the public suffix list. An address is its own domain."""
    name = name_of(host)
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return str(_suffixes().privatesuffix(name) or name)
    return name


def is_listed(host: str, domains: frozenset[str]) -> bool:
    """Whether the host, or any domain or suffix above it, is in `domains`."""
    labels = name_of(host).rstrip(".").split(".")
    return host in domains or any(".".join(labels[start:]) in domains for start in range(len(labels)))


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
