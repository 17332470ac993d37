"""The files of SPSS, Stata and SAS, whose values may have labels."""

import codecs
import io
from collections import Counter
from collections.abc import Sequence
from typing import Any

import polars as pl

from reta.messages import ReadError, _, quoted
from reta.reader.opening.missing import without_missing
from reta.reader.opening.origin import Origin
from reta.reader.options import ReadOptions
from reta.reader.remarks import Remark, remark

READERS = {"spss": "read_sav", "stata": "read_dta", "sas": "read_sas7bdat", "xport": "read_xport"}


def read_labelled(
    origin: Origin, options: ReadOptions
) -> tuple[pl.DataFrame, dict[str, tuple[Remark, ...]]]:
    """The table, and notes on its columns. The codes that the file declares missing are null."""
    frame, about = _read(origin, options.encoding)
    declared_missing = {}
    if origin.format == "spss":  # it tells which codes are missing only when asked to keep them
        _none, codes = _read(origin, options.encoding, metadataonly=True, user_missing=True)
        declared_missing = codes.missing_ranges
    columns, notes = [], dict[str, tuple[Remark, ...]]()
    for stored in frame:
        name, is_text = stored.name, stored.dtype == pl.String
        column = _cleaned(stored, options.missing_words)
        labels = _labels(column, about.variable_value_labels.get(name, {}), options.missing_words)
        for ends in declared_missing.get(name, ()):
            labels = {c: text for c, text in labels.items() if not ends["lo"] <= c <= ends["hi"]}
        present = column.drop_nulls().unique().sort().to_list() if labels else []
        if present and all(code in labels for code in present):
            levels = _levels(labels)
            column = column.replace_strict(
                present,
                [levels[code] for code in present],
                default=None,
                return_dtype=pl.Enum(list(levels.values())),
            )
        # Labels on only some values, such as 99 = "no answer", leave a measurement a number.
        elif not is_text and (some := [f"{c:g} = {labels[c]}" for c in present if c in labels]):
            notes[name] = (remark("labels", name=quoted(name), labels=some),)
        columns.append(column)
    return pl.DataFrame(columns), notes


def _read(origin: Origin, encoding: str | None, **options: bool) -> tuple[pl.DataFrame, Any]:
    try:
        import pyreadstat
    except ImportError:
        message = _("Reading {file} needs one more package. Run: pip install {package}")
        raise ReadError(message.format(file=origin.name, package='"reta[stats-files]"')) from None
    content = origin.whole()
    source = io.BytesIO(content) if isinstance(content, bytes) else str(content)
    encoding = encoding and codecs.lookup(encoding).name.replace("iso8859", "iso-8859").upper()
    read = getattr(pyreadstat, READERS[origin.format])
    try:
        frame, about = read(source, output_format="polars", encoding=encoding, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeDecodeError) as error:
        if not any(word in str(error) for word in ("encoding", "character set", "decode")):
            raise origin.damaged() from error
        message = _(
            "The text in {file} is not in the encoding that was assumed. Give the right one, such"
            ' as encoding="cp1252" or encoding="utf-8".'
        )
        raise ReadError(message.format(file=origin.name)) from error
    return frame, about


def _cleaned(column: pl.Series, missing: Sequence[str]) -> pl.Series:
    """These programs pad text with spaces, and store missing text as empty."""
    if column.dtype != pl.String:
        return without_missing(column, missing)
    text = column.alias("text").str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars()
    return without_missing(text.alias(column.name), ["", "NA", *missing])


def _labels(column: pl.Series, labels: dict[Any, str], missing: Sequence[str]) -> dict[Any, str]:
    """Those of the codes that `column` could hold, in the order of the codes."""
    is_text = column.dtype == pl.String
    # Stata labels its missing values, .a to .z, by their letters.
    own = [code for code in labels if isinstance(code, str) == is_text]
    if not own or not (is_text or column.dtype.is_numeric()):
        return {}
    codes = _cleaned(pl.Series(own, strict=False), missing)
    pairs = zip(codes, own, strict=True)
    return dict(sorted((code, labels[key].strip()) for code, key in pairs if code is not None))


def _levels(labels: dict[Any, str]) -> dict[Any, str]:
    """A level for each code. Where codes share a label, or have an empty one, the code is added."""
    uses, levels = Counter(labels.values()), {}
    for code, label in labels.items():
        written = code if isinstance(code, str) else f"{code:.15g}"
        levels[code] = label if label and uses[label] == 1 else f"{label} ({written})".strip()
    return levels
