"""Who threshr says that it is to OpenSearch: a user with a password, or on Amazon's service an IAM identity."""

import os
import re
from base64 import b64encode
from typing import Any
from urllib.parse import urlsplit

from threshr.errors import IndexUnavailableError
from threshr.settings.searching import IndexSettings

_USER, _PASSWORD = "THRESHR_OPENSEARCH_USER", "THRESHR_OPENSEARCH_PASSWORD"
_AMAZON_HOST = re.compile(r".+\.([a-z0-9-]+)\.(es|aoss)\.amazonaws\.com(?:\.cn)?|.+\.aos\.([a-z0-9-]+)\.on\.aws")


def sign_in_options(settings: IndexSettings) -> dict[str, Any]:
    """Keywords of the client."""
    if region := _signing_region(settings):
        return {"http_auth": _signer(region)}
    if user := os.environ.get(_USER):
        credentials = os.fsencode(f"{user}:{os.environ.get(_PASSWORD, '')}")
        return {"headers": {"authorization": f"Basic {b64encode(credentials).decode()}"}}
    return {}


def access_advice(settings: IndexSettings) -> str:
    if region := _signing_region(settings):
        return f"check that the domain is in {region}, and that your AWS identity may use `{settings.name}*` there."
    return f"set {_USER} and {_PASSWORD} to an account that may use `{settings.name}*`."


def _signing_region(settings: IndexSettings) -> str:
    """Empty if requests are not signed. A domain's own address names its region."""
    amazon = _AMAZON_HOST.fullmatch(urlsplit(settings.url).hostname or "")
    if amazon and amazon[2] == "aoss":
        cause = "index.url is a collection of OpenSearch Serverless, which has no aliases or stored scripts."
        raise IndexUnavailableError(cause, "use a domain of Amazon OpenSearch Service.")
    return settings.aws_region or (amazon[1] or amazon[3] if amazon and not os.environ.get(_USER) else "")


def _signer(region: str) -> Any:
    import boto3  # late, since it is slow to import
    from botocore.exceptions import BotoCoreError
    from opensearchpy import Urllib3AWSV4SignerAuth

    fix = f"set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; or, for a password, {_USER}."
    try:
        credentials = boto3.session.Session().get_credentials()  # those of a role renew themselves
        if credentials is None or not credentials.get_frozen_credentials():
            raise IndexUnavailableError("there are no AWS credentials to sign in to OpenSearch with.", fix)
    except BotoCoreError as error:
        raise IndexUnavailableError(f"the AWS credentials for OpenSearch cannot be read: {error}", fix) from None
    return Urllib3AWSV4SignerAuth(credentials, region, "es")
