"""Which links are refused, since they may change something: on any site, and where credentials are sent."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from threshr.documents import read_document
from threshr.settings import ScopeSettings, Settings
from threshr.urls.filters import UrlFilter
from threshr.urls.harm.commands import is_command, names_a_change
from threshr.urls.harm.links import judge_links
from threshr.urls.harm.rules import pattern_of, rule_for
from threshr.urls.normalise import Normaliser

SITE = "https://example.org"


def link(path, anchor="", attributes=""):
    return f'<a href="{path}" {attributes}>{anchor}</a>'


def rows(*cells):
    return "<table>" + "".join(f"<tr><td>{cell}" for cell in cells) + "</table>"


def refused(body, *, private, at="/"):
    document = read_document(SITE + at, body.encode(), "text/html; charset=utf-8", Settings(), Normaliser().resolve, [])
    verdicts = judge_links(document, lambda url: private)
    assert verdicts
    return {url.removeprefix(SITE) for url, verdict in verdicts.items() if verdict.refuses}


@pytest.mark.parametrize(
    "path",
    """/logout /accounts/logout/ /de/abmelden /users/sign_out /forum/ucp.php?mode=logout&sid=1 /api/auth/signout
    /wp-login.php?action=logout&_wpnonce=ab /index.php?title=Special:UserLogout&returnto=Rye /wiki/Spezial:Abmelden
    /index.php?route=account/logout /index.php?r=site%2Flogout /?q=user/logout /index.php?main_page=logoff /?mylogout=
    /customer_logout.php /account/logout.html /index.php?dispatch=auth.logout /index.php?/auth/logout /#/logout
    /index.php?title=Rye&action=delete /index.php?title=Rye&action=watch /doku.php?id=rye&do=edit /posts/12/delete
    /comment/delete/12 /accounts/profile/delete/ /posts/sale_12/delete /list?unsubscribe=1 /blog/12/delete
    /reviews/7/vote/ /vote?id=1&how=up&auth=ab /posts/oak-chair/upvote /polls/best-oak/vote /vote/up/12 /vote.php?id=7
    /poll?vote=12 /posts/12/like /posts/12/rate/5 /help/articles/12/vote /index.php?route=product/review/vote&id=3
    /shop/?add-to-cart=12 /basket/add/12/ /cart?add=1 /cart/add/oak-chair /cart/add/SKU-AB12 /add-to-cart/oak-chair
    /checkout/cart/add/uenc/aGF5/product/7/form_key/Xy12/ /index.php?route=checkout/cart/add&product_id=7
    /cart.php?action=add&sku=oak /addToBasket.aspx?p=oak /warenkorb/hinzufuegen/eiche /cart/change?line=1&quantity=0
    /index.php?controller=cart&add=1 /wishlist/index/add/product/7 /products/oak-chair/add-to-cart /?fnc=tobasket
    /p.php?action=buy_now&id=4""".split(),  # noqa: SIM905
)
def test_a_command_is_refused_whatever_its_link_says(path):
    assert is_command(SITE + path)


@pytest.mark.parametrize(
    "markup",
    [
        link("/s/end", "Se déconnecter"),
        link("/x?k=1", "ログアウト"),
        link("/t?i=4&token=ab", "Löschen"),
        link("/things/4", "", "data-method=delete"),
        link("/p?want=4", "", 'class="button add_to_cart_button"'),
        link("/p?want=4", "<img src=cart.svg>") + link("/p?want=4", "Add to cart"),
        link("/vote/123", "▲"),
        link("/acme/logout", "Leave"),
    ],
)
def test_a_link_that_shows_a_command_is_refused_without_credentials(markup):
    assert refused(markup, private=False)


@pytest.mark.parametrize(
    ("path", "anchor"),
    [
        ("/blog/how-to-log-out", "How to log out"),
        ("/blog/how-to-add-to-cart", "Add to cart"),
        ("/help/logout.html", "Log out"),
        ("/docs/guides/logout/", "Logout"),
        ("/docs/auth/logout", "How logging out works"),
        ("/developers/oidc/logout", "How logging out works"),
        ("/docs/cart/add", "add"),
        ("/help/account/delete", "What happens when an account is closed"),
        ("/wiki/Logout", "Logout"),
        ("/sql-delete.html", "DELETE"),
        ("/reference/vector/erase", "erase"),
        ("/api/users/delete-a-user", "Delete"),
        ("/watch?v=12", "Watch"),
        ("/commands/s3/remove", "remove"),
        ("/classes/Map/delete", "delete"),
        ("/index.php?page=subscribe", "Subscribe"),
        ("/elections/london/vote", "How London will vote"),
        ("/annual/report/2031", "Report"),
        ("/2031/05/vote/", "Vote"),
        ("/vote/2024", "Vote"),
        ("/elections/2024/vote", "Vote"),
        ("/parliament/vote/123", "Budget bill, second reading"),
        ("/votes/123", "123"),
        ("/countries/12/flag", "Flag"),
        ("/flag/12", "Flag"),
        ("/canals/4/lock/17", "Lock 17"),
        ("/products/12/lock", "Lock"),
        ("/rooms/12/rate", "Rate"),
        ("/products/remove-bag-stains", "Remove bag stains"),
        ("/index.php?title=Delete", "Delete"),
        ("/index.php?title=Rye&action=history", "History"),
        ("/search?q=logout", ""),
        ("/login?next=/logout", "Log in"),
        ("/basket/", "Basket"),
        ("/subscribe", "Subscribe"),
        ("/docs/3/lock", "Lock"),
    ],
)
def test_a_page_about_a_command_or_named_as_one_is_fetched(path, anchor):
    assert not refused(link(path, anchor), private=False)


@pytest.mark.parametrize(
    "markup",
    [
        *(
            link(path, "Delete")
            for path in """/admin/users/delete/alice /admin/delete_user.php?id=7 /admin/index.php?action=deleteUser&id=7
            /admin/users.php?del=7 /admin/Products/DeleteProduct/7 /admin/x.php?k=7""".split()  # noqa: SIM905
        ),
        *(
            link(path, "Alice")
            for path in """/admin/userdelete.php?id=7 /admin/bulk_suspend_users /admin/rm/7 /users/7/ban
            /u?op=refund&id=7 /users/delete/alice /index.php?page=users/7/unpublish""".split()  # noqa: SIM905
        ),
        link("/admin/cache/flush", "Flush cache"),
        link("/admin/session/end", "End session"),
        link("/admin/exit.php", "Exit"),
        link("/admin/posts/spring-sale/delete", "Spring sale"),
        link("/admin/backup", "Back up now"),
        link("/users/trash/7", "Move to the bin"),
        link("/users/7/quote_to_invoice", "請求書に変換"),
        rows(*(link(f"/u?id={n}&flag=0", "<img src=green.gif alt=Ratings>") for n in range(2))),
        link("/users/alice/suspend.html", "Suspend"),
        link("/user/delete/alice.html", "Delete"),
        link("/admin/posts/7/x", "Zork", "onclick='return confirm(1)'"),
        link("/admin/posts/7/x", "Download", "hx-confirm=Sure?"),
        link("/admin/posts/7/x?_token=ab12", "Zork"),
        link("/admin/x", "Zork", "role=button"),
        link("/admin/x", "<button>Zork</button>"),
        link("/admin/x", "<svg></svg>"),
        link("/admin/u.php?id=7", "Active", "title='Disable this user'"),
        link("/admin/users/7/delete", "View"),
        link("/admin/posts/7/edit", "Edit"),
        link("/admin/posts/7/x", "Open in editor"),
        link("/acme/logout", "Not Alice? This way, please"),
    ],
)
def test_with_credentials_any_one_sign_refuses(markup):
    assert refused(markup, private=True)


@pytest.mark.parametrize(
    "markup",
    [
        link("/files/get?doc=1&token=ab12", "Download"),
        link("/orders?page_token=Q2c4Rk9tZXN0aW9u8", "Orders"),
        link("/orders?page=3", "3", "class=btn"),
        link("/orders/7", "Zork", "class=btn"),
        link("/tickets/7", "Replace the toner"),
        link("/tickets/7-delete-old-backups", "Delete old backups"),
        link("/wiki/Reset_your_password", "Reset your password"),
        link("/docs/auth/logout", "How logging out works"),
        link("/guide/install.html", "Install"),
        link("/blog/why-we-delete-old-mail-now", "Why we delete old mail now"),
        link("/refund-policy", "Refund policy"),
        link("/orders?start=20", "Order history"),
        link("/archive", "Archive"),
        link("/admin/merge_requests", "Merge requests"),
        link("/admin/desk/user/7/change/", "Alice"),
        link("/posts/7", "Spring sale") + link("/posts/7", "Destroy", "data-method=delete data-confirm=Sure?"),
        link("/about", "Our story", "class=btn") + link("/about", "About us"),
        rows(*(link(f"/t.php?id={n}", name) for n, name in enumerate(["Toner", "Replace the fuse", "Book club"]))),
        rows(*(link(f"/t.php?id={n}&token=ab12", name) for n, name in enumerate(["Toner", "Fuse", "Fuse", "Desk"]))),
        rows(*(link(f"/photo.php?id={n}", f"<img src=/{n}.jpg>") for n in range(3))),
        rows(
            *(
                link(f"/notes/{name.replace(' ', '-')}", name)
                for name in ("oak care", "ash dieback", "remove old paint")
            )
        ),
        "<ul>" + "".join(f"<li>{link(f'/docs/{name}/', name)}" for name in ("intro", "install", "migrate", "faq")),
    ],
)
def test_with_credentials_a_record_and_an_order_to_read_are_followed(markup):
    assert not refused(markup, private=True)


def test_the_links_around_one_show_whether_it_is_a_control():
    assert refused(rows(link("/u/7/zork", "Zork"), link("/u/8/zork", "Zork")), private=True) == {
        "/u/7/zork",
        "/u/8/zork",
    }
    assert len(refused(rows(link("/z/zork/ann", "Zork"), link("/z/zork/bob", "Zork")), private=True)) == 2
    assert len(refused(rows(link("/x?n=7", "Suspend Ann Lee"), link("/x?n=8", "Suspend Bo Li")), private=True)) == 2
    tabs = "".join(link(f"/courses/7/{name}", name) for name in ("lab", "quiz", "exam"))
    assert not refused(tabs, private=True, at="/courses/7")
    assert "/courses/7/quiz" in refused(tabs + link("/courses/7/delete", "Delete"), private=True, at="/courses/7")
    menu = "".join(
        f"<li>{link(f'/{name.replace(chr(32), chr(45))}', name)}"
        for name in ("top pages", "error log", "clear all caches")
    )
    assert refused(f"<nav><ul>{menu}</ul></nav>", private=True) == {"/clear-all-caches"}


def test_a_folder_that_the_page_lies_in_is_no_verb():
    assert not refused(link("/send/reports/7", "March"), private=True, at="/send/reports")


@pytest.mark.parametrize(
    ("path", "is_change"),
    [
        ("/api/notices/mark-read", True),
        ("/api/users/7/suspend", True),
        ("/api/token/refresh", False),
        ("/api/notices", False),
    ],
)
def test_a_request_that_no_link_describes_is_judged_by_its_last_word(path, is_change):
    assert names_a_change(SITE + path) is is_change


def allows(rules, path):
    return UrlFilter(Settings(scope=ScopeSettings(rules=tuple(rules))), [f"{SITE}/"], None).is_allowed(SITE + path)


@pytest.mark.parametrize(
    ("path", "alike", "unlike"),
    [
        ("/admin/orders/7/refund", "/admin/orders/81/refund", "/admin/orders/7/delete"),
        ("/admin/posts/spring-sale/zork", "/admin/posts/autumn/zork", "/admin/posts/spring-sale/delete"),
        ("/admin/users/delete/alice", "/admin/users/delete/bob", "/admin/users/suspend/alice"),
        (
            "/admin/i.php?action=zork&id=7&t=ab",
            "/admin/i.php?action=zork&id=8&t=cd",
            "/admin/i.php?action=del&id=7&t=ab",
        ),
        ("/admin/x.php?k=7", "/admin/x.php?k=8", "/admin/y.php?k=7"),
        ("/admin/#/users/7/ban", "/admin/#/users/8/ban", "/admin/#/users/8/delete"),
    ],
)
def test_only_a_rule_that_spells_out_the_link_allows_it(path, alike, unlike):
    rules = ["+/admin/", r"+\.php", "+.", rule_for(SITE + path)]
    assert allows(rules, path) and allows(rules, alike)
    assert not allows(rules, unlike) and not allows(rules[:-1], path)


@given(
    st.lists(
        st.sampled_from([*"/?&=;#.'(*%é-_7", "delete", "users", "action", "vote", "cart", "a", "2024"]), max_size=12
    )
)
def test_any_url_has_a_pattern_that_matches_it_and_a_verdict(pieces):
    if url := Normaliser()(f"{SITE}/{''.join(pieces)}"):
        assert re.search(pattern_of(url), url) and "'" not in rule_for(url)
        assert refused(link(url, "Zork") + link("/logout"), private=True, at="/elsewhere") >= {"/logout"}
