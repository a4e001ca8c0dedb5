"""Decide whether a URL belongs in the crawl: scope, domain lists, rules, file kinds and traps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from threshr.errors import UsageError
from threshr.records.fetching import WITHHELD, origin_of
from threshr.settings import Settings
from threshr.textfiles import read_lines
from threshr.urls.domains import domain_of, is_listed, site_of
from threshr.urls.harm.commands import is_command, names_a_change
from threshr.urls.harm.rules import disguised
from threshr.urls.normalise import Normaliser, host_of
from threshr.urls.patterns import Pattern, PatternError, compile_pattern, matches
from threshr.urls.traps import trap_in

TEXTLESS_SUFFIXES = frozenset(
    """apk avi avif bmp css deb dmg eot exe flac flv gif heic ico iso jar jpeg jpg m4a m4v mkv mov mp3 mp4 mpeg mpg
    msi oga ogg ogv opus otf png psd rpm svg svgz swf tif tiff ttf wasm wav webm webp whl wmv woff woff2""".split()  # noqa: SIM905
)

_MADE_UP_PATH = "zq"


@dataclass(frozen=True, slots=True)
class Rule:
    accept: bool
    pattern: Pattern
    only_for: str = ""  # a host or domain


def read_rules_file(path: Path) -> list[tuple[str, str, str]]:
    """Each rule of a Nutch `regex-urlfilter.txt`: its text, the domain that it is limited to, and its place."""
    rules, only_for = [], ""
    for number, line in read_lines(path):
        if line[0] in "<>":
            only_for = line[1:].strip().lower() if line[0] == ">" else ""
        elif line[0] not in "# \t":
            rules.append((line.rstrip(), only_for, f"{path}:{number}"))
    return rules


def _rule(text: str, only_for: str, where: str) -> Rule:
    if text[:1] not in ("+", "-"):
        fix = "start it with + to accept what matches, or - to reject it."
        raise PatternError(f'"{text}" is not a rule.', fix, where, text)
    return Rule(text[0] == "+", compile_pattern(text[1:], where), only_for)


def _domains(names: Iterable[str], setting: str) -> frozenset[str]:
    """Accept the spellings that people use: any case, Unicode, `*.example.org`, a pasted URL."""
    hosts = set()
    for name in names:
        url = Normaliser()(name if "://" in name else f"http://{name.strip().lstrip('*.')}")
        if url is None:
            raise PatternError(f'"{name}" is not a host or domain.', "write it as example.org.", setting, name)
        hosts.add(host_of(url))
    return frozenset(hosts)


class UrlFilter:
    def __init__(self, settings: Settings, seeds: Iterable[str], user_file: Callable[[str], Path]) -> None:
        scope = settings.scope
        self._allow = _domains(scope.allow_domains, "scope.allow_domains")
        self._deny = _domains(scope.deny_domains, "scope.deny_domains")
        self._rules = [_rule(text, "", "scope.rules") for text in scope.rules]
        self._settings = settings
        self._host_rules = {
            own.rules: [*(_rule(text, "", f"hosts.{host}.rules") for text in own.rules), *self._rules]
            for host, own in settings.hosts.items()
            if own.rules
        }
        self.file_rules = read_rules_file(user_file(scope.rules_file)) if scope.rules_file else None
        self._file_rules = [_rule(*rule) for rule in self.file_rules or ()]
        self._follow_only = [compile_pattern(text, "scope.follow_only") for text in scope.follow_only]
        self._keep = [Rule(True, compile_pattern(text, "scope.keep")) for text in scope.keep]
        self._anywhere = scope.within == "any"
        self._seeds = frozenset(seeds)
        self._domains: set[str] = set()
        self._prefixes: dict[str, set[str]] = {}
        for seed in self._seeds:
            host = host_of(seed)
            within = settings.for_host(host).within or scope.within
            self._anywhere |= within == "any"
            if within == "domain":
                self._domains.add(domain_of(host))
            self._prefixes.setdefault(site_of(host), set()).add(_prefix(seed) if within == "prefix" else "")
        if self.file_rules == []:
            fix = "add rules, ending with `+.` to accept the rest."
            raise UsageError("holds no rule, so it would reject every URL.", fix, str(user_file(scope.rules_file)))

    def reason_against(self, url: str, *, is_sitemap: bool = False) -> str | None:
        """Why the URL is not to be fetched, or None. A sitemap may lie anywhere, as on a CDN."""
        host = host_of(url)
        if not host:
            return None  # an added document
        if not is_sitemap and not self.is_in_scope(url):
            return "out_of_scope"
        if self.is_domain_refused(host):
            return "domain_list"
        if WITHHELD in url:
            return "holds_secret"
        if is_sitemap:
            return None
        if not _accepts(self._rules_of(host), url, host, unmatched=True):
            return "url_rule"
        if self._file_rules and not _accepts(self._file_rules, url, host, unmatched=False):
            return "url_rule"
        if url in self._seeds:
            return None
        is_kept = self.is_kept(url)
        if not is_kept and url.partition("?")[0].rpartition(".")[2].lower() in TEXTLESS_SUFFIXES:
            return "not_text"
        if is_command(url) and not self.is_allowed(url):
            return "harmful_link"
        return None if is_kept else trap_in(url)

    def is_kept(self, url: str) -> bool:
        """Whether `scope.keep` overrules what is guessed of the URL."""
        return bool(self._keep) and any(matches(rule.pattern, url) for rule in self._keep)

    def needs_vouching(self, url: str) -> bool:
        """Whether it would be sent credentials and names a change, so that only a link to it can let it in."""
        return self._settings.has_credentials(host_of(url)) and names_a_change(url)

    def may_do_harm(self, url: str) -> bool:
        """Whether a request that no link vouches for could change something, and no rule asks for it."""
        return (is_command(url) or self.needs_vouching(url)) and not self.is_allowed(url)

    def is_allowed(self, url: str) -> bool:
        """Whether a `+` rule or `scope.keep` asks for the URL even if it does harm. `/admin/` asks for no `/delete`."""
        host = host_of(url)
        return any(
            rule.accept and _first_match([rule], url, host) and not matches(rule.pattern, disguised(url))
            for rule in (*self._rules_of(host), *self._file_rules, *self._keep)
        )

    def refuses_host(self, host: str) -> bool:
        """Whether the scope or the domain lists refuse all of its pages."""
        is_in_scope = self._anywhere or site_of(host) in self._prefixes or domain_of(host) in self._domains
        return not is_in_scope or self.is_domain_refused(host)

    def is_domain_refused(self, host: str) -> bool:
        return bool((self._deny and is_listed(host, self._deny)) or (self._allow and not is_listed(host, self._allow)))

    def is_named(self, url: str) -> bool:
        """Whether a `+` rule asks for this URL in particular. One that also accepts a made-up URL names nothing."""
        host = host_of(url)
        for rules in (self._rules_of(host), self._file_rules):
            if (rule := _first_match(rules, url, host)) and rule.accept:
                origin = origin_of(url)
                if not matches(rule.pattern, f"{origin}/{_MADE_UP_PATH}"):
                    return True
        return False

    def is_follow_only(self, url: str) -> bool:
        return any(matches(pattern, url) for pattern in self._follow_only)

    def is_in_scope(self, url: str) -> bool:
        host = host_of(url)
        if self._anywhere or (self._domains and domain_of(host) in self._domains):
            return True
        prefixes = self._prefixes.get(site_of(host))
        if not prefixes:
            return False
        if "" in prefixes:
            return True
        path = _path(url) + "/"
        return any(path[: at + 1] in prefixes for at, char in enumerate(path) if char == "/")

    def _rules_of(self, host: str) -> list[Rule]:
        if not self._host_rules:
            return self._rules
        return self._host_rules.get(self._settings.for_host(host).rules, self._rules)


def _first_match(rules: list[Rule], url: str, host: str) -> Rule | None:
    for rule in rules:
        if (not rule.only_for or is_listed(host, frozenset([rule.only_for]))) and matches(rule.pattern, url):
            return rule
    return None


def _accepts(rules: list[Rule], url: str, host: str, *, unmatched: bool) -> bool:
    rule = _first_match(rules, url, host)
    return rule.accept if rule else unmatched


def _path(url: str) -> str:
    return url.partition("#")[0].split("/", 3)[3].partition("?")[0]


def _prefix(seed: str) -> str:
    """/docs/intro.html stands for /docs/, and so does /docs. /docs/3.12 is a folder too."""
    path = _path(seed)
    folder, slash, name = path.rpartition("/")
    is_file = "." in name and name.rpartition(".")[2].isalpha()
    return folder + slash if is_file or not name else path + "/"
