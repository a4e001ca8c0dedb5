"""What the links to a URL say of whether following them would change something."""

from enum import IntEnum


class Verdict(IntEnum):
    """A URL gets the highest verdict of all its links. The numbers are stored."""

    MARKED = 10  # one link is a command, but its address may be a page that other links lead to
    NO_SIGN = 20
    BUTTON = 30
    TOKEN = 40
    ORDER = 50
    CONFIRMATION = 60
    VERB = 70
    VOUCHED_FOR = 80  # by a record's name, an order to read, or a sitemap
    LOG_OUT = 90

    @property
    def refuses(self) -> bool:
        return self in SIGNS


SIGNS = {
    Verdict.MARKED: "its link looks like a command",
    Verdict.BUTTON: "its link is a button, and its words are not known to only read",
    Verdict.TOKEN: "its address holds a token",
    Verdict.ORDER: "its link orders a change",
    Verdict.CONFIRMATION: "its link asks for confirmation",
    Verdict.VERB: "its address names a change",
    Verdict.LOG_OUT: "its link would log out",
}
WHOLE_LABEL = "threshr-label"  # a link's attribute: its text with the parts that are not read, such as an icon's name
SENT_BACK = "sent_back"  # the reason of a fetch, for which see login/bounces.py
