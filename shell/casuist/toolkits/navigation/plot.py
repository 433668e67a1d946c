"""A north-up plot in true motion: the ships, their vectors, own track and the closest approach."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len, set_cell_size

from casuist import Advice
from casuist.frontend import _, printable
from casuist.toolkits.navigation.geometry import Vectors, from_polar, get_direction
from casuist.toolkits.navigation.sailing import Passage, plan_passage
from casuist.toolkits.navigation.traffic import OWN_INPUTS, SHIPS

VECTOR_MINUTES = 6
_MOTION = ("bearing", "range", "course", "speed")
_SIDE, _MARGIN = 640, 50
_OWN, _OTHER, _DANGER, _GREY = "#1f77c4", "#7a8591", "#d1453b", "#8884"
_MAX_LABELS = 12


@dataclass(frozen=True)
class _Ship:
    number: int
    name: str
    position: complex
    velocity: complex
    risk: bool
    meeting: bool

    def predict_position(self, minutes: float) -> complex:
        return self.position + self.velocity * minutes / 60


def encounter_plot(answers: Mapping[str, Any], advice: Advice) -> "Plot | None":
    """Plot the advised track or, if there is no advice, the present course."""
    values = {**answers, **advice.values}
    if any(values.get(name) is None for name in OWN_INPUTS) or values.get(SHIPS) is None:
        return None
    ships = _list_ships(advice)
    turn, speed, hold = (values.get(name) for name in ("alteration", "new_speed", "hold"))
    if turn is None or speed is None or hold is None:
        turn, speed, hold = 0, values["own_speed"], np.inf
    passage = plan_passage(values, turn, speed, hold, [(s.position, s.velocity) for s in ships])
    title = _("Present course") if advice.decision is None else _("Advised track")
    velocity = complex(from_polar(values["own_course"], values["own_speed"]))
    return Plot(title, passage, velocity, ships)


def plot_passage(answers: Mapping[str, Any], advice: Advice, passage: Passage) -> "Plot":
    """Plot the track that was sailed from the situation of `advice`."""
    velocity = complex(from_polar(answers["own_course"], answers["own_speed"]))
    return Plot(_("Track sailed"), passage, velocity, _list_ships(advice))


def _list_ships(advice: Advice) -> list[_Ship]:
    ships = []
    for number, ship in enumerate(advice.values[SHIPS], 1):
        if all(ship[name] is not None for name in _MOTION):
            label = printable(ship["name"] or str(number))
            position = complex(from_polar(ship["bearing"], ship["range"]))
            velocity = complex(from_polar(ship["course"], ship["speed"]))
            is_encounter = ship["encounter"] != "no_encounter"
            ships.append(_Ship(number, label, position, velocity, bool(ship["risk"]), is_encounter))
    return ships


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    passage: Passage
    velocity: complex
    ships: Sequence[_Ship]

    def text(self, width: int, height: int) -> str:
        """Draw in ASCII, whose width all terminals agree on. A cell is twice as tall as wide."""
        legend = [line for line in self._create_legend() if cell_len(line) <= width or height > 12]
        legend = legend[: max(height - 8, 0)]
        rows, size = height - len(legend) - (height > 8), self._corners[1] - self._corners[0]
        if rows < 2 or width < 2:
            return ""
        miles = max(size.real / (rows - 1), 2 * size.imag / (width - 1))
        canvas = np.full((round(size.real / miles) + 1, round(2 * size.imag / miles) + 1), " ")
        for points, marker in self._iter_markers():
            cells = (np.asarray(points) - self._corners[0]) / miles
            row, column = np.rint([cells.real, 2 * cells.imag]).astype(np.intp)
            inside = (row >= 0) & (row < len(canvas)) & (column >= 0) & (column < canvas.shape[1])
            canvas[row[inside], column[inside]] = marker
        scale = [_("North is up; a line is {miles} NM", miles=f"{miles:.2g}")] * (height > 8)
        lines = [*("".join(row) for row in canvas[::-1]), *scale, *legend]
        return "\n".join(set_cell_size(line, width).rstrip() for line in lines)

    def svg(self) -> str:
        legend = [self._closest_text, self._vector_text]
        height = _SIDE + 20 * len(legend) + 10
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_SIDE} {height}" role="img"'
            f' font-size="13" fill="currentColor"><title>{escape(self.title)}</title>',
            f'<svg width="{_SIDE}" height="{_SIDE}">',
            *self._draw_grid(),
            *self._draw_traffic(),
            "</svg>",
            *(_draw_label(complex(0, _SIDE + 20 * n), line) for n, line in enumerate(legend, 1)),
        ]
        return "".join(parts) + "</svg>"

    @cached_property
    def _closest(self) -> tuple[_Ship, float, float] | None:
        """The ship that is passed closest, the range, and the minute."""
        if not self.ships:
            return None
        ranges, minutes = self.passage.find_closest()
        nearest = int(ranges.argmin())
        return self.ships[nearest], float(ranges[nearest]), float(minutes[nearest])

    @cached_property
    def _at_closest(self) -> list[complex]:
        """The positions of own ship and the other ship at the closest approach."""
        if self._closest is None:
            return []
        ship, _range, minute = self._closest
        own_position = np.interp(minute, self.passage.minutes, self.passage.positions)
        return [complex(own_position), ship.predict_position(minute)]

    @property
    def _track_in_view(self) -> Vectors:
        """A track that was sailed is shown whole; a planned one until the last ship is passed."""
        if self.passage.orders or not self.ships:
            return self.passage.positions
        shown = [ship.meeting or ship is self.ships[0] for ship in self.ships]
        last = self.passage.find_closest()[1][shown].max() + 2 * VECTOR_MINUTES
        return self.passage.positions[: int(self.passage.minutes.searchsorted(last)) + 1]

    @cached_property
    def _corners(self) -> tuple[complex, complex]:
        """The south-west and north-east corners. Ships in no encounter do not extend them."""
        shown = [ship for ship in self.ships if ship.meeting] or self.ships
        ends = [
            end for ship in shown for end in (ship.position, ship.predict_position(VECTOR_MINUTES))
        ]
        own_vector = self.velocity * VECTOR_MINUTES / 60
        points = np.array([*self._track_in_view, own_vector, *ends, *self._at_closest])
        low = complex(points.real.min(), points.imag.min())
        return low - (0.1 + 0.1j), complex(points.real.max(), points.imag.max()) + (0.1 + 0.1j)

    @property
    def _closest_text(self) -> str:
        if self._closest is None:
            return _("No other ship")
        ship, distance, minute = self._closest
        return _(
            "Closest approach: {name}, {miles} NM after {minutes} min",
            name=ship.name,
            miles=f"{distance:.2f}",
            minutes=f"{minute:.0f}",
        )

    @property
    def _vector_text(self) -> str:
        return _("Vectors show {minutes} minutes' run", minutes=VECTOR_MINUTES)

    def _create_legend(self) -> list[str]:
        keys = _("@ own ship   * own track   1-9 others   . vectors   X x closest approach")
        return [keys, self._closest_text]

    def _iter_markers(self) -> Iterator[tuple[ArrayLike, str]]:
        hours = np.linspace(0, VECTOR_MINUTES / 60, 60)
        yield self.velocity * hours, "."
        yield from ((ship.position + ship.velocity * hours, ".") for ship in self.ships)
        yield self.passage.positions, "*"
        yield from zip(([point] for point in self._at_closest), "Xx", strict=False)
        for ship in reversed(self.ships):
            yield [ship.position], str(ship.number) if ship.number < 10 else "o"
        yield [0j], "@"

    @cached_property
    def _scale(self) -> float:
        size = self._corners[1] - self._corners[0]
        return (_SIDE - 2 * _MARGIN) / max(size.real, size.imag)

    def _to_pixels(self, position: complex) -> complex:
        """Return `position` as x + i·y on the page."""
        return (position - sum(self._corners) / 2) * self._scale * -1j + _SIDE * (0.5 + 0.5j)

    def _draw_line(self, positions: Sequence[complex], colour: str, style: str = "") -> str:
        points = " ".join(f"{p.real:.1f},{p.imag:.1f}" for p in map(self._to_pixels, positions))
        return f'<polyline points="{points}" fill="none" stroke="{colour}" {style}/>'

    def _draw_ring(self, position: complex, radius: float, colour: str) -> str:
        point = self._to_pixels(position)
        placement = f'cx="{point.real:.1f}" cy="{point.imag:.1f}" r="{radius:.1f}"'
        return f'<circle {placement} fill="none" stroke="{colour}"/>'

    def _draw_grid(self) -> Iterator[str]:
        steps = (0.1, 0.25, 0.5, 1, 2, 5, 10, 20, 50, 100, 1000)
        miles = next((step for step in steps if step * self._scale >= 60), steps[-1])
        yield f'<rect width="{_SIDE}" height="{_SIDE}" fill="none" stroke="{_GREY}"/>'
        yield from (self._draw_ring(0j, ring * miles * self._scale, _GREY) for ring in range(1, 15))
        caption = _("North is up; rings are {miles} NM apart", miles=f"{miles:g}")
        yield _draw_label(10 + 20j, caption)

    def _draw_traffic(self) -> Iterator[str]:
        dashed, end = 'stroke-dasharray="2 4"', float(self.passage.minutes[-1])
        yield self._draw_line(
            self.passage.positions.tolist(), _OWN, 'stroke-width="2.5" opacity=".6"'
        )
        yield self._draw_ring(self.passage.goal, 5, _OWN)
        labelled = sorted(self.ships, key=lambda ship: not ship.meeting)[:_MAX_LABELS]
        for ship in self.ships:
            colour = _DANGER if ship.risk else _OTHER
            if ship.meeting:
                yield self._draw_line([ship.position, ship.predict_position(end)], colour, dashed)
            name = ship.name if ship in labelled else ""
            yield self._draw_vessel(ship.position, ship.velocity, colour, name)
        yield self._draw_vessel(0j, self.velocity, _OWN, _("own ship"))
        if self._closest:
            yield self._draw_line(self._at_closest, "currentColor", 'stroke-width="1.5"')
            yield from (self._draw_ring(point, 3.5, "currentColor") for point in self._at_closest)
            anchor = max(map(self._to_pixels, self._at_closest), key=lambda point: point.real)
            yield _draw_label(anchor + 8 + 4j, f"{self._closest[1]:.2f} NM")

    def _draw_vessel(self, position: complex, velocity: complex, colour: str, name: str) -> str:
        point, tip = self._to_pixels(position), position + velocity * VECTOR_MINUTES / 60
        placement = (
            f"translate({point.real:.1f} {point.imag:.1f}) rotate({get_direction(velocity):.0f})"
        )
        hull = f'<path d="M0-9 5 6H-5Z" fill="{colour}" transform="{placement}"/>'
        to_the_left = 120 < point.real < self._to_pixels(0j).real - 1 or point.real > _SIDE - 120
        label = _draw_label(point + (-10 if to_the_left else 10) + 16j, name, align_end=to_the_left)
        return self._draw_line([position, tip], colour, 'stroke-width="2"') + hull + label


def _draw_label(point: complex, text: str, *, align_end: bool = False) -> str:
    anchor = ' text-anchor="end"' if align_end else ""
    return text and f'<text x="{point.real:.1f}" y="{point.imag:.1f}"{anchor}>{escape(text)}</text>'
