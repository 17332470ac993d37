"""The folder of a class. No file in it is ever replaced, and a run adds all its files or none."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from reta.messages import RetaError, _, language, pgettext
from reta.messages.language import LANGUAGES

_RECORD = "reta.json"


@dataclass(frozen=True)
class ClassFolder:
    """Where each file goes, under names in the language that it was made in."""

    root: Path
    students: Path
    lecturer: Path
    solutions: Path

    @classmethod
    def at(cls, root: Path, lang: str | None = None) -> "ClassFolder":
        with language(lang):
            students = root / pgettext("file", "students")
            lecturer = root / pgettext("file", "lecturer")
            return cls(root, students, lecturer, lecturer / pgettext("file", "solutions"))

    @property
    def record(self) -> Path:
        return self.lecturer / _RECORD

    def sheet(self, stem: str, ending: str) -> Path:
        return self.students / f"{stem}.{ending}"

    def solution(self, stem: str, ending: str) -> Path:
        """Under the sheet's own name, it could be sent by mistake."""
        return self.solutions / pgettext("file", "solution-{name}").format(name=f"{stem}.{ending}")

    def key_for(self, workbook: bytes) -> Path:
        """The table that already has these answers, or else the first name that is free."""
        stem = pgettext("file", "answers")
        for place in count(1):
            path = self.lecturer / (f"{stem}-{place}.xlsx" if place > 1 else f"{stem}.xlsx")
            if not os.path.lexists(path):
                break
            with suppress(OSError):
                if path.read_bytes() == workbook:
                    break
        return path


def earlier_settings(root: Path) -> dict[str, Any] | None:
    """Those of the homework already in `root`. A folder that is not safe to use is refused."""
    real = Path(os.path.realpath(root))
    for lang in LANGUAGES:
        for inner in filter(os.path.exists, (real, *real.parents)):
            outer = ClassFolder.at(inner.parent, lang)
            if inner.name.lower() == outer.students.name and outer.record.exists():
                message = _(
                    "{path} is among the files that go to students, so the answers cannot be"
                    " written there. Choose another folder."
                )
                raise RetaError(message.format(path=root))
    for lang in LANGUAGES:
        with suppress(OSError, ValueError):
            found = json.loads(ClassFolder.at(root, lang).record.read_text(encoding="utf-8-sig"))
            if isinstance(found, dict) and isinstance(found.get("seed"), str):
                return found
    folder = ClassFolder.at(root)
    for path in (folder.students, folder.lecturer):
        if os.path.lexists(path) and (not path.is_dir() or any(path.iterdir())):
            message = _(
                "{path} is already in use, and {record}, which would tell how its files were made,"
                " is missing or damaged. Choose another folder."
            )
            raise RetaError(message.format(path=path, record=folder.record))
    return None


def check_same(root: Path, earlier: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
    """Sheets that were handed out must never sit beside the answers to other ones."""
    if changed := [name for name in settings if earlier.get(name) != settings[name]]:
        message = _(
            "{path} holds other homework: this one differs in {setting}. Nothing was changed."
            " Choose another folder, or delete that one if it was only a trial."
        )
        raise RetaError(message.format(path=root, setting=changed[0]))


@contextmanager
def adding_to(root: Path) -> Iterator[ClassFolder]:
    """A draft of the folder. If the block ends well, its files that `root` lacks move there."""
    made: list[Path] = []
    draft = ClassFolder.at(root / f".reta-{os.urandom(4).hex()}")

    def make(folder: Path) -> None:
        for each in reversed((folder, *folder.parents)):
            if not each.is_dir():
                each.mkdir()
                made.append(each)

    try:
        make(draft.students)
        make(draft.solutions)
        yield draft
        # The record goes first: with it, another run can finish what a power cut left.
        for file in sorted(draft.root.rglob("*.*"), key=lambda path: path != draft.record):
            if not os.path.lexists(target := root / file.relative_to(draft.root)):
                make(target.parent)
                made.append(file.rename(target))
        made.clear()
    except OSError as error:
        message = _("Cannot write {path}: {reason}.")
        raise RetaError(message.format(path=root, reason=error.strerror or error)) from error
    finally:
        shutil.rmtree(draft.root, ignore_errors=True)
        for path in reversed(made):
            with suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
