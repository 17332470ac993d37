"""A matplotlib figure as a PNG, whose size does not grow with the number of points."""

import io
from base64 import b64encode
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from PIL.Image import Image

TEXT_INCHES = 6.3
PHONE_INCHES = 3.6  # across a phone's screen, 8.5 points are then 11 pixels
_DOTS_PER_INCH = 200
_HEAVY_BYTES = 350_000  # Six of these, in base 64, keep a page under 3 MB.


@dataclass(frozen=True)
class Picture:
    """A PNG image, with its width on the page and its height over its width."""

    png: bytes
    inches: float
    aspect: float

    @property
    def uri(self) -> str:
        return "data:image/png;base64," + b64encode(self.png).decode("ascii")


_room = ContextVar("reta_figure_room", default=(TEXT_INCHES, 1.0))


def figure_room() -> tuple[float, float]:
    """The width in inches that a new figure should have, and the share of its usual height."""
    return _room.get()


def picture_of(draw: "Callable[[], Figure]", width: float, height: float) -> Picture:
    """What `draw` makes in that `figure_room`, at the resolution it needs on the page."""
    token = _room.set((width, height))
    try:
        return _rastered(draw())
    finally:
        _room.reset(token)


def _rastered(figure: "Figure") -> Picture:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    wide, high = map(float, figure.get_size_inches())
    inches = min(wide, TEXT_INCHES)
    # savefig would lay the figure out twice and compress an alpha channel nobody needs.
    canvas = FigureCanvasAgg(figure)
    figure.set_dpi(round(_DOTS_PER_INCH * inches / wide))
    pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    drawn = Image.frombuffer("RGBA", size, pixels)
    page = Image.new("RGB", size, "white")
    page.paste(drawn, mask=drawn)
    png = _encoded(page)
    # Thousands of translucent dots compress badly, and look the same in 256 colours.
    for scale in (1, 0.75, 0.5):
        if len(png) > _HEAVY_BYTES:
            smaller = page.resize((round(scale * size[0]), round(scale * size[1])))
            png = _encoded(_in_few_colours(smaller))
    return Picture(png, inches, high / wide)


def _in_few_colours(image: "Image") -> "Image":
    reduced = image.quantize()
    # A palette's colours are averages, which would leave the ground a shade off white.
    reduced.putpalette([255 if value > 250 else value for value in reduced.getpalette() or ()])
    return reduced


def _encoded(image: "Image") -> bytes:
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    return png.getvalue()
