"""The names under which a parse notes the user's rules that found something in its page."""


def rule_key(setting: str, *written: str) -> str:
    """As in `include .note`. sql/update/duplicates/visible_documents.sql knows those of `scope.keep`."""
    return " ".join([setting, *written])
