"""Deliver the waiting messages to the webhook, signed as Standard Webhooks specifies. Its address is never shown."""

import base64
import binascii
import hashlib
import hmac
import os
import time
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes

import ada_url
from msgspec.structs import replace

from threshr.errors import UsageError
from threshr.operations.change_conditions import check_change_condition
from threshr.records.fetching import Response
from threshr.records.reasons import in_words
from threshr.settings import Settings
from threshr.store.folder import CrawlFolder
from threshr.store.last_run import waiting_messages

FIRST_WAIT, MAX_WAIT = 1.0, 30.0  # seconds between tries
_KEY_PREFIX = "whsec_"
_FAULTS_OF_ONE_MESSAGE = (400, 413, 422)  # which must not hold up the others


@dataclass(frozen=True)
class Webhook:
    settings: Settings
    url: str = field(repr=False)
    key: bytes = field(repr=False)
    headers: dict[str, str] = field(repr=False)

    def deliver(self, folder: CrawlFolder) -> str:
        """Send the messages in order, and say why if some are left. A kill may send one twice, under the same id."""
        failure = ""
        for name in waiting_messages(folder):
            answer = self._tried(folder.storage.read(name))
            if _is_taken(answer):
                folder.storage.delete(name)
                continue
            failure = in_words(f"http_{answer.http_status}" if answer.http_status else answer.reason or "failed")
            if answer.http_status not in _FAULTS_OF_ONE_MESSAGE:
                break
        return failure and f"the webhook was not told, and the next run tries again: {failure}"

    def _tried(self, body: bytes) -> Response:
        # Late, since most runs have nothing to send.
        from threshr.fetching.connections import Watchdog
        from threshr.fetching.credentials import SeedHosts
        from threshr.fetching.http import PASSING_FAILURES, HttpClient, retry_after

        watchdog = Watchdog()
        client = HttpClient(replace(self.settings, hosts={}), watchdog, SeedHosts((), also_reachable=[self.url]))
        try:
            answer = client.send("POST", self.url, self._signed(body), body)
            for tries in range(1, self.settings.fetch.tries):
                if _is_taken(answer) or answer.reason not in {*PASSING_FAILURES, "deadline"}:
                    break
                if (wait := max(retry_after(answer), FIRST_WAIT * 2 ** (tries - 1))) > MAX_WAIT:
                    break
                time.sleep(wait)
                answer = client.send("POST", self.url, self._signed(body), body)
            return answer
        finally:
            client.close()
            watchdog.stop()

    def _signed(self, body: bytes) -> dict[str, str]:
        name, now = f"msg_{hashlib.sha256(body).hexdigest()[:32]}", str(int(time.time()))
        signature = base64.b64encode(hmac.digest(self.key, f"{name}.{now}.".encode() + body, "sha256")).decode()
        return self.headers | {"webhook-id": name, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}


def _is_taken(answer: Response) -> bool:
    return 200 <= (answer.http_status or 0) < 300


def webhook_of(settings: Settings) -> Webhook | None:
    """The one that the settings name, if any. It raises if it could not be used."""
    notify = settings.notify
    if not notify.webhook_env:
        return None
    try:
        check_change_condition(notify.where or None)
    except UsageError as error:
        raise UsageError(error.cause, error.fix, "notify.where") from None
    typed = _variable(notify.webhook_env, "webhook_env")
    if not (typed.lower().startswith(("http://", "https://")) and ada_url.check_url(typed)):
        raise UsageError(f"the variable {notify.webhook_env} holds no http or https address.", "correct it.")
    url, headers = ada_url.URL(typed), {"Content-Type": "application/json"}
    if url.username or url.password:
        pair = unquote_to_bytes(f"{url.username}:{url.password}")
        headers["Authorization"], url.username, url.password = f"Basic {base64.b64encode(pair).decode()}", "", ""
    key = _key(_variable(notify.secret_env, "secret_env"), notify.secret_env) if notify.secret_env else typed.encode()
    return Webhook(settings, url.href, key, headers)


def _variable(name: str, setting: str) -> str:
    if value := os.environ.get(name, "").strip():
        return value
    raise UsageError(f"the variable {name}, which notify.{setting} names, is not set.", "set it where the crawl runs.")


def _key(secret: str, variable: str) -> bytes:
    try:
        return (
            base64.b64decode(secret.removeprefix(_KEY_PREFIX) + "==")
            if secret.startswith(_KEY_PREFIX)
            else secret.encode()
        )
    except (binascii.Error, ValueError):
        raise UsageError(f"the key in {variable} is not base64 after {_KEY_PREFIX}.", "copy it again.") from None
