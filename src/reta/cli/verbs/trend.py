"""The verb trend."""

import click


def verbs() -> list[click.Command]:
    return []
