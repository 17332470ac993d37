"""The verb homework."""

import click


def verbs() -> list[click.Command]:
    return []
