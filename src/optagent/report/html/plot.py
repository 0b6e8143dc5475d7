"""A chart as marks placed in percent, so that it fits any width while its text keeps its size."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from optagent.report.html.scales import Scale

Values = Iterable[float]

# Labels are kept apart without measuring text: a generous character, in the narrowest plot.
_CHARACTER_PIXELS = 6.8
_PHONE_PIXELS, _WIDE_PIXELS = 240, 600


@dataclass(frozen=True)
class Shape:
    path: str
    style: str
    tip: str = ""


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    style: str
    tip: str = ""


@dataclass(frozen=True)
class Flag:
    """A label above the plot, in the lowest lane where it has room."""

    x: float
    text: str
    minor: bool  # left out on a phone
    anchor: str
    lane: int
    wide_lane: int


@dataclass
class Plot:
    title: str
    x: Scale
    y: Scale
    caption: str = ""
    x_title: str = ""
    wide: bool = False  # takes the whole page, not half of it
    shapes: list[Shape] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    legend: dict[str, str] = field(default_factory=dict)  # a label, and its style

    def line(self, xs: Values, ys: Values, style: str, label: str = "") -> None:
        self._draw(self._path(xs, ys), f"line {style}", label)

    def band(self, xs: Values, lows: Values, highs: Values, style: str, label: str = "") -> None:
        along = list(xs)
        outline = self._path(along + along[::-1], [*highs, *reversed(list(lows))])
        self._draw(outline and f"{outline}Z", f"area {style}", label)

    def level(self, y: float, style: str, label: str = "") -> None:
        self.line((self.x.low, self.x.high), (y, y), style, label)

    def bar(
        self, left: float, right: float, height: float, style: str, label: str, tip: str
    ) -> None:
        outline = self._path((left, left, right, right), (0, height, height, 0))
        self._draw(f"{outline}Z", f"area {style}", label, tip)

    def dot(self, x: float, y: float, style: str, label: str = "", tip: str = "") -> None:
        if self.x.holds(x) and self.y.holds(y):
            self.points.append(Point(self.x.at(x), self._down(y), style, tip))
            if label:
                self.legend[label] = f"dot {style}"

    def flag(self, x: float, text: str, *, minor: bool = False) -> None:
        """A labelled vertical rule. Add the most important first: they get the nearest lanes."""
        if not self.x.holds(x):
            return
        self.line((x, x), (self.y.low, self.y.high), "rule minor" if minor else "rule")
        at = self.x.at(x)
        half = _width(text, _PHONE_PIXELS) / 2
        anchor = "start" if at < half else "end" if at > 100 - half else "middle"
        lane = self._free_lane(_extent(at, text, anchor, _PHONE_PIXELS), wide=False)
        wide_lane = self._free_lane(_extent(at, text, anchor, _WIDE_PIXELS), wide=True)
        self.flags.append(Flag(at, text, minor, anchor, lane, wide_lane if self.wide else lane))

    def _free_lane(self, extent: tuple[float, float], *, wide: bool) -> int:
        taken = set()
        for flag in self.flags:
            pixels = _WIDE_PIXELS if wide else _PHONE_PIXELS
            left, right = _extent(flag.x, flag.text, flag.anchor, pixels)
            if left < extent[1] and extent[0] < right:
                taken.add(flag.wide_lane if wide else flag.lane)
        return min(set(range(len(taken) + 1)) - taken)

    def _draw(self, path: str, style: str, label: str, tip: str = "") -> None:
        if path:
            self.shapes.append(Shape(path, style, tip))
            if label:
                self.legend[label] = style

    def _path(self, xs: Values, ys: Values) -> str:
        known = ((x, y) for x, y in zip(xs, ys, strict=True) if math.isfinite(x + y))
        steps = "L".join(f"{self.x.at(x):g} {self._down(y):g}" for x, y in known)
        return steps and f"M{steps}"

    def _down(self, y: float) -> float:
        return round(100 - self.y.at(y), 2)


def _width(text: str, plot_pixels: int) -> float:
    return 100 * (len(text) + 1) * _CHARACTER_PIXELS / plot_pixels


def _extent(at: float, text: str, anchor: str, plot_pixels: int) -> tuple[float, float]:
    width = _width(text, plot_pixels)
    left = at - width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
    return left, left + width
