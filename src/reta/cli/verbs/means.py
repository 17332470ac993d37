"""The verb means."""

import click


def verbs() -> list[click.Command]:
    return []
