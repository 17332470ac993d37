"""The files that a name stands for."""

import glob
import os
import re
from pathlib import Path

from reta.messages import ReadError, _, nearest

TABLE_ENDINGS = re.compile(
    r"(?i)\.(csv|tsv|tab|txt|dat|parquet|pq|arrow|feather|ipc|xls[xmb]?|ods|z?sav|dta|sas7bdat|xpt)"
    r"(\.(gz|bz2|xz))?$"
)


def paths_named(name: str) -> list[Path]:
    """A file, the data files of a folder, or those that match * and ?. Brackets are literal."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on "~x.csv")
    if name and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name too long)
        # Hidden files, Excel's "~$" locks and Spark's "_SUCCESS" are not data.
        paths = [p for p in path.iterdir() if TABLE_ENDINGS.search(p.name) and p.is_file()]
        if paths := [p for p in paths if not p.name.startswith((".", "~$", "_"))]:
            return sorted(paths, key=_natural)
        raise ReadError(_("The folder {folder} has no data files.").format(folder=name))
    if name and os.path.exists(path):  # noqa: PTH110
        return [path]
    pattern = str(path).replace("[", "[[]")
    matches = map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207 (may be absolute)
    if paths := [p for p in matches if p.is_file() and not p.name.startswith("~$")]:
        return sorted(paths, key=_natural)
    beside = (Path(p).name for p in glob.glob(glob.escape(str(path.parent)) + "/*"))  # noqa: PTH207
    if guess := nearest(
        path.name, [n for n in beside if TABLE_ENDINGS.search(n) and n[:2] != "~$"]
    ):
        message = _("There is no file {file}. Did you mean {guess}?")
        raise ReadError(message.format(file=name, guess=path.parent / guess))
    message = _("There is no file {file}. The current folder is {folder}.")
    raise ReadError(message.format(file=name, folder=Path.cwd()))


def _natural(path: Path) -> list[str]:
    """A sort key that puts part2 before part10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)), str(path)]
