"""The verb calibrate."""

import click


def verbs() -> list[click.Command]:
    return []
