"""Settings of the webhook that is told what each run found."""

import re
from typing import Annotated

from msgspec import Meta

from threshr.settings.section import BadSetting, Section


class NotifySettings(Section, frozen=True):
    webhook_env: Annotated[str, Meta(description="The variable that holds the webhook's address.")] = ""
    secret_env: Annotated[
        str, Meta(description="The variable that holds the key to sign with. Without one, the address is the key.")
    ] = ""
    where: Annotated[str, Meta(description="A condition in SQL: only the changes that meet it are told.")] = ""

    def __post_init__(self) -> None:
        for key in ("webhook_env", "secret_env"):
            if not re.fullmatch(r"(?!whsec_)\w*", getattr(self, key), re.ASCII):
                fix = "put the secret in an environment variable, and give that variable's name here."
                raise BadSetting(key, "is not the name of a variable.", fix)
        if (self.secret_env or self.where) and not self.webhook_env:
            fix = "name the variable that holds the webhook's address."
            raise BadSetting("webhook_env", "is not set, so nothing would be told.", fix)
