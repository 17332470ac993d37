"""Writing a file so that it appears whole or not at all, and never in place of an input."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from reta.messages import RetaError, _
from reta.messages.console import NO_ROOM
from reta.reader.opening import inputs

PathLike: TypeAlias = str | os.PathLike[str]


def expanded(path: PathLike) -> Path:
    """`path` with a leading ~ read as the home folder."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on "~draft")


def is_live(path: PathLike) -> bool:
    """Whether this is a document with code that runs, which a person carries on editing."""
    return Path(path).suffix.lower() in (".qmd", ".ipynb")


@contextmanager
def writing(path: PathLike, *, force: bool = False) -> Iterator[BinaryIO]:
    """A binary file that becomes `path` when the block ends well, and otherwise leaves no trace.

        with writing(path) as file:
            figure.savefig(file, format="png")

    `path` may not be a file that was read as data, under any name or link, even with `force`.
    An existing .qmd or .ipynb, which the user may have edited, is replaced only with `force`.
    The refusals come on entry, so slow work belongs inside the block.
    """
    given = expanded(path)
    # A link is written through, as open() would, rather than replaced.
    target = Path(os.path.realpath(given))
    draft = target.with_name(f".reta-{os.urandom(6).hex()}.tmp") if target.name else target
    try:
        _refuse_loss(given, force)
        if given.exists() and not given.is_file():
            # A pipe or a device, such as /dev/stdout, has no contents to keep safe.
            with given.open("wb") as file:
                yield file
            return
        try:
            with draft.open("xb") as file:
                if target.exists():
                    with suppress(OSError):  # Memory sticks and shared drives have no modes.
                        draft.chmod(stat.S_IMODE(target.stat().st_mode))
                yield file
            draft.replace(target)
            inputs.record_written(target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        ours = error.filename is None or str(error.filename) in map(str, (given, target, draft))
        if not ours or isinstance(error, BrokenPipeError):
            raise
        raise RetaError(_explained(error, given)) from error


def _refuse_loss(path: Path, force: bool) -> None:
    if not path.exists():
        return
    if path.is_dir():
        message = _("{path} is a folder. Give the name of a file to write.")
    elif inputs.is_input(path):
        message = _(
            "{path} is an input file, so it is not written over. Choose another name or, if you no"
            " longer need its data, delete it first."
        )
    elif is_live(path) and not force:
        message = _(
            "{path} already exists, and you may have edited it. Choose another name, or replace it "
            "with --force (force=True in Python)."
        )
    elif not os.access(path, os.W_OK):
        raise PermissionError
    else:
        return
    raise RetaError(message.format(path=path))


def _explained(error: OSError, path: Path) -> str:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        message = _("Cannot write {path}: the folder {folder} does not exist. Create it first.")
    elif isinstance(error, PermissionError) or error.errno in (errno.EBUSY, errno.EROFS):
        message = _(
            "Cannot write {path}: it is open in another program, or it or its folder is read-only. "
            "Close it, or choose another name or folder."
        )
    elif error.errno in NO_ROOM:
        message = _("Cannot write {path}: the disk is full. Free some space, or use another disk.")
    else:
        message = _("Cannot write {path}: {reason}.")
    return message.format(path=path, folder=path.parent, reason=error.strerror or error)
