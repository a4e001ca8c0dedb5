"""Whether a URL alone is a command: one that logs out, fills a basket, votes or destroys.

A command names its verb as a folder, a script, a parameter or a route. A page that is about the same thing, as
`/blog/how-to-log-out` or `/reference/delete.html` is, names it as a subject.
"""

import re
from enum import IntEnum
from functools import lru_cache
from urllib.parse import unquote

from threshr.urls.harm.addresses import MANUALS, MAX_COMPOUND_WORDS, WRITINGS, Address, Part, Role, address_of
from threshr.urls.harm.words import (
    BUYS,
    COMMANDS,
    DESTROYS,
    EDITS,
    FILLERS,
    LOG_OUTS,
    NOUN_COMMANDS,
    VOTES,
    listed,
    opens_with,
    words_of,
)

_ACCOUNTS, _BASKETS, _FILLS, _DIRECTIONS = listed("account"), listed("basket"), listed("fill"), listed("direction")
_ORDERS = frozenset(["buy", "addproduct", "additem"])  # which fill a basket as an `action=`
_SEPARATORS = re.compile("[/?&;=#]")
_ENDS_IN_NUMBER = re.compile(r"(?:^|[-_])(?:\d+|[0-9a-f]{12,})$", re.IGNORECASE)
_BALLOTS = frozenset(["vote", "like", "rate"])
_BASKET_WORDS = _BASKETS | _FILLS | FILLERS
_LOG_IN = re.compile(r"(?:\b|_|user)(?:log|sign)[-_]?[io]n(?:\.\w+|/)?(?:[?&#]|$)", re.IGNORECASE)
_UPKEEP = listed("upkeep")
_TELLING = COMMANDS | DESTROYS | NOUN_COMMANDS | EDITS | _BASKETS | _ORDERS


class Certainty(IntEnum):
    NO = 0
    UNLESS_DESCRIBED = 1  # a link that describes a page there is believed
    YES = 2


@lru_cache(maxsize=65_536)  # a template's links are on every page
def command_certainty(url: str) -> Certainty:
    if not any(map(_may_tell, _SEPARATORS.split(url.split("/", 3)[-1]))):
        return Certainty.NO
    address, _, route = url.partition("#")
    return max(_certainty_of(Address(url)), _certainty_of(Address(address)) if route else Certainty.NO)


@lru_cache(maxsize=16_384)
def _may_tell(piece: str) -> bool:
    """A quick test, since most URLs have none of the words."""
    words = words_of(unquote(piece))
    return "logout" in "".join(words) or any(opens_with(words[at:], _TELLING) for at in range(len(words)))


def is_command(url: str) -> bool:
    """Whether it is one whatever its link says, and whoever follows it."""
    return command_certainty(url) is Certainty.YES


def names_a_change(url: str) -> bool:
    """For a request with credentials that no link describes: a redirect's target, or a script's data."""
    address = address_of(url)
    if address.is_file and not address.pairs and not address.ids:
        return False
    last = [part for part in address.steps if not part.is_id][-1:]
    telling = [*last, *(value for _, value in address.parameters if value.role is Role.ACTION)]
    changes = (part for part in address.changes() if part in telling and not part.has_verb(_UPKEEP))
    return any(len(part.words) <= MAX_COMPOUND_WORDS for part in changes)


def is_login_link(href: str) -> bool:
    return _LOG_IN.search(href) is not None


def is_log_out(text: str) -> bool:
    """Whether a label, or a part of an address, is a word for logging out."""
    return Part.of(text, text, Role.PATH).name in LOG_OUTS


def _certainty_of(address: Address) -> Certainty:
    if any(_is_command_parameter(address, name, value) for name, value in address.parameters):
        return Certainty.YES
    folders = [part.name for part in address.steps[:-1]]
    is_written_about = not MANUALS.isdisjoint(folders) or not WRITINGS.isdisjoint(folders[-1:])
    if any(_is_log_out_page(part) for part in address.steps):
        return Certainty.YES
    if is_written_about and not address.pairs and not any(map(address.follows_record, _numbered_steps(address))):
        return Certainty.NO
    if _fills_basket(address):
        return Certainty.YES
    return max((_command_at(address, at) for at in range(len(address.steps))), default=Certainty.NO)


def _numbered_steps(address: Address) -> list[int]:
    """The places of the steps that come after an id."""
    return [at + 1 for at, part in enumerate(address.steps) if part.is_id]


def _is_command_parameter(address: Address, name: Part, value: Part) -> bool:
    if name.name in COMMANDS or name.name.endswith("logout") or (name.name == "buy" and value.is_id):
        return True
    is_switch = value.text in ("", "1", "true")
    if name.name in DESTROYS and (is_switch or value.is_id or address.tokens):
        return True
    if name.name in NOUN_COMMANDS and address.tokens:
        return True
    if name.name in ("vote", "like") and (value.is_id or value.name in _DIRECTIONS):
        return True
    if value.role is not Role.ACTION:
        return value.name in LOG_OUTS | BUYS
    is_named = any(value.name in verbs for verbs in (COMMANDS, DESTROYS, NOUN_COMMANDS, EDITS - {"change"}))
    return is_named or value.name in _ORDERS or value.name.endswith("logout")


def _fills_basket(address: Address) -> bool:
    """A basket and a verb, each in a part that says nothing else."""
    plain = [part for part in address.parts if _BASKET_WORDS.issuperset(part.words)]
    said = {word for part in plain for word in part.words}
    if not said.isdisjoint(_BASKETS) and not said.isdisjoint(_FILLS):
        return True
    return any(part.name in BUYS for part in address.steps)


def _command_at(address: Address, at: int) -> Certainty:
    part, after = address.steps[at], address.steps[at + 1 :]
    name = part.name if not part.is_id else ""
    if len(part.words) > 1 and part.words[0] in _ACCOUNTS | FILLERS and "".join(part.words[1:]) in LOG_OUTS:
        name = "logout"
    if name not in LOG_OUTS and name not in VOTES and name not in DESTROYS and name not in NOUN_COMMANDS:
        return Certainty.NO
    is_routed = at >= len(address.path) or (address.is_script and at == len(address.path) - 1)
    in_account = any(before.name in _ACCOUNTS for before in address.steps[max(at - 2, 0) : at])
    if address.tokens:
        return Certainty.YES
    if name in LOG_OUTS:
        is_at_top = at == 0 or (at == 1 and len(address.steps[0].name) == 2)  # in a language's folder
        is_plain = (is_at_top or in_account or is_routed or address.pairs) and all(one.is_id for one in after)
        return Certainty.YES if is_plain else Certainty.NO if after else Certainty.UNLESS_DESCRIBED
    if address.is_file and not address.pairs and not address.ids:
        return Certainty.NO
    has_id = any(one.text in address.ids for one in (*after[:2], *(value for _, value in address.parameters)))
    if name in VOTES:
        has_object = has_id or address.follows_record(at) or (is_routed and address.pairs)
        return Certainty.YES if has_object else Certainty.UNLESS_DESCRIBED if at else Certainty.NO
    if name in DESTROYS:
        # A stranger can seldom destroy anything, and manuals have such pages as `/commands/s3/remove`.
        objects = [*after[:1], *(value for _, value in address.parameters)]
        is_on_number = address.follows_record(at) and not after and _ENDS_IN_NUMBER.search(address.steps[at - 1].text)
        is_aimed = is_on_number or any(one.text in address.ids and not one.words for one in objects)
        is_script = address.is_script and at == len(address.path) - 1 and address.pairs
        return Certainty.YES if is_aimed or is_script or (in_account and at <= 3 and not after) else Certainty.NO
    return _ballot_at(address, at, has_id) if name in _BALLOTS else Certainty.NO


def _ballot_at(address: Address, at: int, has_id: bool) -> Certainty:
    """`vote` is a noun as well, so it takes a direction, or a record before it."""
    after = [*address.steps[at + 1 :], *(part for pair in address.parameters for part in pair)]
    has_direction = any(one.name in _DIRECTIONS for one in after)
    is_on_record = address.follows_record(at) and all(one.is_id for one in address.steps[at + 1 :])
    if has_direction and (has_id or address.pairs or at or len(after) > 1):
        return Certainty.YES
    if address.steps[at].name == "rate":
        return Certainty.YES if is_on_record and has_id else Certainty.NO
    # A single word before it may be a subject, as in `/elections/london/vote`.
    is_on_word = is_on_record and address.steps[at - 1].text.isalpha()
    if (is_on_record and not is_on_word) or (has_id and address.pairs):
        return Certainty.YES
    return Certainty.UNLESS_DESCRIBED if has_id or is_on_word else Certainty.NO


def _is_log_out_page(part: Part) -> bool:
    """A wiki's special page."""
    return ":" in part.text and "".join(words_of(part.text.rpartition(":")[2])) in LOG_OUTS
