"""Where each bundled data set is."""

from pathlib import Path

from reta.messages import DataError, _, listing


def example_path(name: str) -> Path:
    paths = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.csv"))}
    if name not in paths:
        message = _("There is no example {name!r}. The examples are {names}.")
        raise DataError(message.format(name=name, names=listing(paths)))
    return paths[name]
