"""What a response shows of whether its reader is logged in."""

import re

import msgspec
from selectolax.lexbor import LexborHTMLParser

from threshr.documents.directives import refresh_target
from threshr.documents.interstitials import is_login_field
from threshr.records.fetching import Response
from threshr.rendering.gateway import redirect_target
from threshr.rendering.markup import is_html, tree_of
from threshr.urls.harm.commands import is_log_out, is_login_link

_ADDRESS_PARTS = re.compile(r"[/?&=:#]|%3A")


class LoginSigns(msgspec.Struct, frozen=True):
    status: int = 0
    redirects_to: str = ""  # without its query
    leads_to_login: bool = False
    offers_logout: bool = False
    offers_login: bool = False
    has_login_form: bool = False
    is_noindex: bool = False
    is_html: bool = False
    forwards_to: str = ""  # as its <meta> refresh writes it

    @property
    def is_wall(self) -> bool:
        """Whether it asks to log in, in place of content."""
        return self.status == 401 or self.leads_to_login or (self.has_login_form and not self.offers_logout)

    @property
    def may_be_wall(self) -> bool:
        """A wiki tells strangers to log in with no form. So does each page of a staging site, in its menu."""
        return self.is_wall or (self.offers_login and self.is_noindex and not self.offers_logout)


def signs_of(response: Response, login_url: str) -> LoginSigns:
    status = response.http_status or 0
    if target := redirect_target(response):
        return LoginSigns(status, target.partition("?")[0], leads_to_login=is_login_address(target, login_url))
    tree = tree_in(response)
    return LoginSigns(status) if tree is None else signs_of_page(tree, status)


def tree_in(response: Response) -> LexborHTMLParser | None:
    """As it was rendered, or else as it was served. None if it is no HTML."""
    if response.rendered:
        return tree_of(response.rendered)
    return tree_of(response.body or b"", response.header("content-type") or "") if is_html(response) else None


def signs_of_page(tree: LexborHTMLParser, status: int = 200) -> LoginSigns:
    addresses = [node.attributes.get("href") or "" for node in tree.css("a[href]")]
    actions = [node.attributes.get("action") or "" for node in tree.css("form[action]")]
    labels = (node.text(strip=True) for node in tree.css("a, button"))
    parts = {part for address in addresses + actions for part in _ADDRESS_PARTS.split(address)}
    has_form = any(map(is_login_field, tree.css('input[type="password" i]')))
    forwards = [node.attributes.get("content") or "" for node in tree.css('meta[http-equiv="refresh" i]')]
    return LoginSigns(
        status,
        leads_to_login=any(is_login_link(value) for value in forwards if value.lstrip().startswith("0")),
        offers_logout=any(map(is_log_out, parts)) or any(map(is_log_out, labels)),
        offers_login=any(map(is_login_link, addresses)),
        has_login_form=has_form,
        is_noindex=tree.css_first('meta[name="robots" i][content*="noindex" i]') is not None,
        is_html=True,
        forwards_to=next(map(refresh_target, forwards), ""),
    )


def is_login_address(url: str, login_url: str) -> bool:
    (path, _, query), (login_path, _, login_query) = url.partition("?"), login_url.partition("?")
    is_named = path.rstrip("/") == login_path.rstrip("/") and (
        not login_query or login_query.split("&")[0] in query.split("&")
    )
    return is_named or is_login_link(url.split("/", 3)[3])
