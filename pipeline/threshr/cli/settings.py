"""`threshr settings`."""

import click

from threshr.errors import UsageError, suggest
from threshr.settings.writing import ALL_TABLES, commented_table


@click.command()
@click.argument("section", required=False)
def settings(section: str | None) -> None:
    """List every setting with its default and its meaning, or those of one section, as threshr.toml takes them."""
    if section is not None and section not in ALL_TABLES:
        raise UsageError(f'there is no section "{section[:100]}".', suggest(section, ALL_TABLES, "Sections"))
    click.echo("\n".join(commented_table(name) for name in ([section] if section else ALL_TABLES)), nl=False)
