"""The verb validate."""

import click


def verbs() -> list[click.Command]:
    return []
