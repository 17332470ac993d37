"""The command's verbs and its help."""

import click

from reta import __version__
from reta.cli import options
from reta.cli.verbs import (
    app,
    by_hand,
    calibrate,
    check,
    compare,
    data,
    explain,
    fit,
    homework,
    means,
    plot,
    predict,
    report,
    step,
    trend,
    validate,
)
from reta.messages import _

_MODULES = (
    data,
    fit,
    predict,
    check,
    explain,
    by_hand,
    plot,
    compare,
    report,
    means,
    trend,
    calibrate,
    validate,
    step,
    homework,
    app,
)


def command() -> click.Group:
    about = _(
        "Linear regression with R's answers, from the file you have.\n\n"
        "\b\nTry:\n"
        "  reta app\n"
        "  reta describe example:caranguejos\n"
        '  reta fit example:caranguejos "CW ~ CL"\n'
        '  reta report example:caranguejos "BD ~ CL" -o report.html\n\n'
        "FILE is a text table, a spreadsheet, Parquet, SPSS, Stata or SAS; a folder or glob of"
        " them; a URL; - for standard input; or example:notas or example:caranguejos. In place of"
        " FILE and FORMULA may stand a model saved with --save, or an exercise's sums: n=14 x=43"
        " y=572 xx=157.42 xy=1697.8 yy=23530."
    )
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    verbs = [verb for module in _MODULES for verb in module.verbs()]
    group = click.Group("reta", verbs, params=[options.language()], help=about)
    group.context_settings = settings
    group.options_metavar, group.subcommand_metavar = _("[OPTIONS]"), _("VERB FILE FORMULA")
    version = click.version_option(__version__, message="reta %(version)s", help=_("The version."))
    return version(group)
