"""The base of every table in threshr.toml."""

import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each field is `Annotated[type, Meta(description=...)]`: the reference and `threshr init` print that text.

    A check that the types cannot express goes in `__post_init__`, and raises `BadSetting`.
    """


class BadSetting(ValueError):
    def __init__(self, key: str, cause: str, fix: str, value: str = "") -> None:
        super().__init__(f"{key}: {cause}")
        self.key, self.cause, self.fix = key, cause, fix  # `key` is the field's name within its section
        self.value = value  # by which its line is found, if it is one of a list
