"""The arguments and options that several verbs share, described in the current language."""

import click

from reta.messages import _

READING = (
    "sep",
    "dec",
    "thousands",
    "encoding",
    "skip",
    "header",
    "sheet",
    "na",
    "dash",
    "dates",
    "range",
    "totals",
    "not_na",
)


def option(
    *names: str, help: str, value: str | None = None, type: object = None, **more: object
) -> click.Option:
    return click.Option(names, help=help, metavar=value, type=type, **more)  # type: ignore[arg-type]


def choice(name: str, choices: list[str], help: str, default: str | None = None) -> click.Option:
    kind = click.Choice(choices, case_sensitive=False)
    return option(name, help=help, type=kind, default=default)


def model() -> list[click.Parameter]:
    """A file and a formula, or a saved model alone."""
    return [file(), click.Argument(["formula"], required=False, metavar=_("FORMULA")), *fitting()]


def any_model() -> list[click.Parameter]:
    return [*model(), *curve()]


def several_models() -> list[click.Parameter]:
    formulas = click.Argument(["formulas"], nargs=-1, required=True, metavar=_("FORMULA..."))
    return [file(), formulas, *fitting()]


def document() -> click.Option:
    return output(_("Write to a .html, .pdf, .docx, .md or .tex file."))


def file() -> click.Argument:
    return click.Argument(["file"], metavar=_("FILE"))


def output(help: str, required: bool = False) -> click.Option:
    return option("-o", "--output", help=help, value=_("FILE"), required=required)


def level() -> click.Option:
    help = _("The confidence level, 0.95 unless given.")
    return option("--level", help=help, value="P", type=float, default=0.95)


def subset() -> click.Option:
    return option("--subset", help=_("Use only the rows that meet a condition."), value="EXPR")


def pairs(name: str, help: str) -> click.Option:
    return option(name, help=help, value=_("COLUMN=TEXT"), multiple=True, callback=_as_mapping)


def _as_mapping(_context: object, _option: object, values: tuple[str, ...]) -> dict[str, str]:
    if bad := [value for value in values if "=" not in value]:
        raise click.BadParameter(_("{value} must look like column=text.").format(value=bad[0]))
    return dict(value.split("=", 1) for value in values)


def fitting() -> list[click.Parameter]:
    return [
        option("--weights", help=_("A column or expression that weights the rows."), value="EXPR"),
        subset(),
        pairs("--contrasts", _("Code a factor by treatment, sum, helmert or poly contrasts.")),
        option("--scheduler", help=_("Fit on a running Dask cluster."), value=_("ADDRESS")),
    ]


def curve() -> list[click.Parameter]:
    forms = _("Fit a curve: linear, power, exponential or polynomial.")
    return [
        option("--form", help=forms, value=_("FORM")),
        option("--degree", help=_("The degree of a polynomial curve."), value="N", type=int),
        option("--nls", help=_("Fit the curve by least squares on Y, not log Y."), is_flag=True),
    ]


def errors() -> list[click.Parameter]:
    return [
        option("--vcov", help=_("Robust errors: HC0, HC1, HC2, HC3 or NW."), value=_("KIND")),
        option("--cluster", help=_("Cluster the errors."), value=_("COLUMN"), multiple=True),
        option("--lags", help=_("The lags of Newey-West errors."), value="N", type=int),
    ]


def wording() -> list[click.Parameter]:
    return [
        pairs("--unit", _("A column's unit, as in CL=mm.")),
        pairs("--label", _("What to call a column in sentences.")),
    ]


def reading() -> list[click.Parameter]:
    return [
        option("--sep", help=_("The character between fields, or tab or space."), value="C"),
        option("--dec", help=_("The decimal mark."), value="C"),
        option("--thousands", help=_('The thousands mark, or "" for none.'), value="C"),
        option("--encoding", help=_("The encoding of the text."), value=_("NAME")),
        option("--skip", help=_("How many lines come before the header."), value="N", type=int),
        option("--header/--no-header", help=_("Whether a line names the columns."), default=None),
        option("--sheet", help=_("The sheet, by name or by position from 1."), value=_("NAME")),
        option("--na", help=_("A word that means missing."), value=_("TEXT"), multiple=True),
        choice("--dash", ["zero", "missing"], _("What a lone - means among numbers.")),
        choice("--dates", ["dmy", "mdy"], _("The order in dates such as 01/02/2024.")),
        option("--range", help=_("Where the table is, as in A3:F20 or 3:20."), value="A3:F20"),
        choice("--totals", ["keep", "drop"], _("What to do with rows that may be totals.")),
        option("--not-na", help=_("A number such as -999 that is real."), value="N", multiple=True),
        language(),
    ]


def language() -> click.Option:
    """For the help alone: `main` has already taken it out of the arguments."""
    return option("--lang", help=_("The language."), value="[pt|en]", expose_value=False)
