"""The verb step."""

import click


def verbs() -> list[click.Command]:
    return []
