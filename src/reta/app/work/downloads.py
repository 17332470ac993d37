"""The files that a person takes away."""

import re
import tempfile
from pathlib import Path, PurePath
from typing import Any

from reta.app.limits import PageError
from reta.app.work import asking
from reta.app.work.analysis import PageAnalysis
from reta.app.work.tables import corrected_name
from reta.messages import _

_SCRIPTS = {"py": "python", "R": "r"}
_MOST_TEXT = 200
# A spreadsheet would run a cell that starts like a formula.
_LIKE_FORMULA = re.compile(rb'(?m)(^|;)("?)(?=[=+@]|-[^\d;\n])')


def download(analysis: PageAnalysis, folder: Path) -> tuple[str, bytes]:
    """A file's name and contents."""
    asked, stem = analysis.given.asked, PurePath(analysis.table.name).stem
    ending = asked.get("format", "")
    if ending == "csv" and analysis.table.corrections:
        content = _LIKE_FORMULA.sub(rb"\1\2'", analysis.data.corrected_file)
        return corrected_name(analysis.table), b"\xef\xbb\xbf" + content
    if ending in _SCRIPTS:
        name = _("{name}-analysis").format(name=stem)
        script = analysis.model.script(_SCRIPTS[ending], **asking.for_report(analysis))
        return f"{name}.{ending}", f"{script}\n".encode()
    if ending not in ("pdf", "docx", "html"):
        raise PageError(_("The request is not valid."), status=400)
    options: dict[str, Any] = {
        name: asked[name][:_MOST_TEXT] for name in ("title", "author") if name in asked
    }
    subject: Any = analysis.model
    if asked.get("both") and analysis.given.before:
        subject, options = asking.compared(analysis), options | analysis.words
    else:
        options |= asking.for_report(analysis)
    if asked.get("whole"):
        options["sections"] = "all"
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        path = subject.report(Path(scratch, f"report.{ending}"), **options)
        return _("{name}-report").format(name=stem) + path.suffix, path.read_bytes()
