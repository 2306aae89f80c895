"""Flat shapes that can be moved, scaled and mirrored, under the light of a time of day."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from PIL import ImageColor, ImageDraw

Colour = str | tuple[int, ...]


def mix(a: Colour, b: Colour, share: float) -> tuple[int, ...]:
    """`a` with a `share` of `b`."""
    first, second = (
        ImageColor.getrgb(colour) if isinstance(colour, str) else colour for colour in (a, b)
    )
    return tuple(round(x + (y - x) * share) for x, y in zip(first, second, strict=True))


@dataclass(frozen=True)
class Pen:
    """Points are given as x, y, x, y, … with y growing downwards."""

    #: For the same image. Blending is several times slower, and so only used where it shows.
    solid: ImageDraw.ImageDraw
    blending: ImageDraw.ImageDraw
    scale: float
    x: float = 0
    y: float = 0
    facing: int = 1
    shade: Colour = "black"
    darkness: float = 0
    opacity: float = 1

    def at(self, x: float, y: float, scale: float = 1, facing: int = 1) -> Self:
        ((x, y),) = self._points((x, y))
        return replace(self, x=x, y=y, scale=self.scale * scale, facing=self.facing * facing)

    def glowing(self, opacity: float = 1) -> Self:
        """For what gives light, and so does not darken at night."""
        return replace(self, darkness=0, opacity=opacity)

    def faint(self, opacity: float) -> Self:
        return replace(self, opacity=opacity)

    def shape(self, colour: Colour, *points: float) -> None:
        self._draw.polygon(self._points(points), self._ink(colour))

    def box(
        self,
        colour: Colour,
        left: float,
        top: float,
        right: float,
        bottom: float,
        radius: float = 0,
    ) -> None:
        self._draw.rounded_rectangle(
            self._bounds(left, top, right, bottom), radius * self.scale, self._ink(colour)
        )

    def oval(
        self, colour: Colour, x: float, y: float, across: float, down: float | None = None
    ) -> None:
        down = down or across
        self._draw.ellipse(
            self._bounds(x - across, y - down, x + across, y + down), self._ink(colour)
        )

    def dome(self, colour: Colour, x: float, y: float, across: float, up: float) -> None:
        self._draw.chord(
            self._bounds(x - across, y - up, x + across, y + up), 180, 360, self._ink(colour)
        )

    def ring(self, colour: Colour, x: float, y: float, radius: float, width: float) -> None:
        bounds = self._bounds(x - radius, y - radius, x + radius, y + radius)
        self._draw.ellipse(bounds, None, self._ink(colour), round(width * self.scale))

    def line(self, colour: Colour, width: float, *points: float) -> None:
        self._draw.line(
            self._points(points), self._ink(colour), max(1, round(width * self.scale)), "curve"
        )
        if self.opacity == 1:
            self.oval(colour, points[0], points[1], width / 2)
            self.oval(colour, points[-2], points[-1], width / 2)

    def gradient(self, colours: Sequence[Colour], top: int, bottom: int, width: int) -> None:
        for y in range(top, bottom, 2):
            index, share = divmod((y - top) / (bottom - top) * (len(colours) - 1), 1)
            self.box(mix(colours[int(index)], colours[int(index) + 1], share), 0, y, width, y + 2)

    @property
    def _draw(self) -> ImageDraw.ImageDraw:
        return self.solid if self.opacity == 1 else self.blending

    def _points(self, values: Sequence[float]) -> list[tuple[int, int]]:
        pairs = zip(values[::2], values[1::2], strict=True)
        return [
            (round(self.x + x * self.scale * self.facing), round(self.y + y * self.scale))
            for x, y in pairs
        ]

    def _bounds(self, *corners: float) -> tuple[int, int, int, int]:
        (x0, y0), (x1, y1) = self._points(corners)
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    def _ink(self, colour: Colour) -> tuple[int, ...]:
        return (*mix(colour, self.shade, self.darkness), round(255 * self.opacity))


def curve(x0: float, y0: float, bend_x: float, bend_y: float, x1: float, y1: float) -> list[float]:
    """Points along a quadratic Bézier curve."""
    return [
        (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end
        for t in (step / 20 for step in range(21))
        for start, bend, end in ((x0, bend_x, x1), (y0, bend_y, y1))
    ]
