"""How much one request may ask for, and the refusal when it asks for more."""

from dataclasses import dataclass

import psutil

from reta.messages import RetaError

MB = 1_000_000
MOST_COLUMNS = 500
MOST_COEFFICIENTS = 500
MOST_FORMULA = 2_000  # characters
MOST_TEXT = 5 * MB  # of a pasted table
MOST_VERSIONS = 1_000  # of one visitor's tables, which is how far Back goes
MOST_VISITORS = 500


@dataclass(frozen=True)
class AppLimits:
    """The limits that depend on whose computer it is. Sizes are in bytes, and times in seconds."""

    upload: int
    cells: int
    seconds: float
    memory: int  # of all the workers together, beside their shared libraries and the server
    stored: int  # of one visitor's files; all visitors together may have ten times as much
    idle: float | None
    workers: int
    at_once: int  # how many workers one visitor may keep busy

    @classmethod
    def alone(cls) -> "AppLimits":
        memory = max(psutil.virtual_memory().total // 2, 800 * MB)
        return cls(200 * MB, 50_000_000, 120, memory, 2_000 * MB, None, workers=2, at_once=2)

    @classmethod
    def shared(cls) -> "AppLimits":
        return cls(25 * MB, 5_000_000, 30, 750 * MB, 200 * MB, 4 * 3600, workers=3, at_once=1)


class PageError(RetaError):
    """A problem in the page's own words, with the name of the control that it belongs beside."""

    def __init__(self, message: str, beside: str = "", status: int = 422) -> None:
        super().__init__(message, beside, status)
        self.message, self.beside, self.status = message, beside, status

    def __str__(self) -> str:
        return self.message
