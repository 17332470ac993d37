"""The verb app."""

import click


def verbs() -> list[click.Command]:
    return []
