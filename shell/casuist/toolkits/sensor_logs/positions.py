"""Parses the position of a sensor from its name, or from the coordinate cells of a log."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from casuist.frontend import _

_AXES = {
    "row": "row|r|行|排",
    "column": "column|col|c|列",
    "cable": "cable|电缆|号缆|缆|根",
    "layer": "layer|level|l|层",
}
_AXIS_NAMES = "|".join(_AXES.values())
_PREFIX = r"(?:temperature|temp|sensor|point|[tsp]|粮温|温度|测温点|测点|传感器|点)?[ _#.-]*"
_LABEL_FIRST = re.compile(rf"({_AXIS_NAMES})[ _]?(\d{{1,6}})[ _,.-]*")
_NUMBER_FIRST = re.compile(rf"第?(\d{{1,6}})[号#]?({_AXIS_NAMES})[ _,.-]*")
_LAYER_ORDER = (
    *("surface", "top", "upper", "middle", "lower", "bottom"),
    *("表", "顶", "上", "中上", "中", "中下", "下", "底"),
)


class Position(NamedTuple):
    """The coordinates of a sensor as they were written; "" where the log has none."""

    row: str = ""
    column: str = ""
    cable: str = ""
    layer: str = ""
    name: str = ""

    def format_title(self) -> str:
        """Return the coordinates in the current language, or else the sensor's name."""
        if self.name:
            return self.name
        if self.row and self.column:
            position = _("row {row}, column {column}", row=self.row, column=self.column)
        else:
            position = _("cable {index}", index="-".join(filter(None, self[:3])))
        if not self.layer:
            return position
        return _("{position}, layer {index}", position=position, index=self.layer)


def parse_sensor_name(name: str, axis_order: Sequence[str]) -> Position | None:
    """Return the position that `name` encodes, or None if it is not the name of a sensor.

    Three bare numbers are read in `axis_order`, and two as a cable and a layer.

    >>> parse_sensor_name("2行03列1层", ())[:4], parse_sensor_name("T_C7-L2", ())[:4]
    (('2', '3', '', '1'), ('', '', '7', '2'))
    """
    text = re.sub(f"^{_PREFIX}|(?:温度|粮温|号点|点)$", "", _normalize_text(name))
    if re.fullmatch(r"\d{1,6}(?:[ _,.-]\d{1,6}){0,2}", text):
        numbers = [str(int(number)) for number in re.findall(r"\d+", text)]
        axes = {1: ("cable",), 2: ("cable", "layer"), 3: axis_order}[len(numbers)]
        return Position(**dict(zip(axes, numbers, strict=True)), name=name)
    for pattern, step in ((_LABEL_FIRST, 1), (_NUMBER_FIRST, -1)):
        if text and not pattern.sub("", text):
            pairs = (match[::step] for match in pattern.findall(text))
            coordinates = {_get_axis(label): str(int(number)) for label, number in pairs}
            if "column" in coordinates and "row" not in coordinates:
                coordinates.setdefault("cable", coordinates.pop("column"))
            # A layer alone, as in "1层", heads that layer's mean.
            return Position(**coordinates, name=name) if set(coordinates) != {"layer"} else None
    return None


def create_position(cells: Mapping[str, str], axis_order: Sequence[str]) -> Position:
    """Return the position for one row's `cells`, which are keyed by the fields of `Position`."""
    coordinates = {axis: _parse_coordinate(cells[axis]) for axis in _AXES if cells.get(axis)}
    name = cells.get("name", "")
    if not name or coordinates.keys() - {"layer"}:
        return Position(**coordinates, name="" if "layer" in coordinates else name)
    position = parse_sensor_name(name, axis_order) or Position(cable=name, name=name)
    if coordinates and not position.layer:
        return position._replace(**coordinates, name="")
    return position._replace(**coordinates)


def get_sort_key(coordinate: str) -> tuple[int, str]:
    """Return a key that orders numbers by value, and layer names from top to bottom."""
    if coordinate in _LAYER_ORDER:
        return _LAYER_ORDER.index(coordinate), coordinate
    digits = re.search(r"\d{1,9}", coordinate)
    return int(digits[0]) if digits else 0, coordinate


def _parse_coordinate(cell: str) -> str:
    text = _normalize_text(cell)
    if match := re.fullmatch(
        rf"(?:{_AXIS_NAMES}|第)? ?(\d{{1,6}})(?:\.0)?[号#]?(?:{_AXIS_NAMES})?", text
    ):
        return str(int(match[1]))
    return text.removesuffix("层") if text.removesuffix("层") in _LAYER_ORDER else cell


def _normalize_text(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _get_axis(label: str) -> str:
    return next(axis for axis, labels in _AXES.items() if label in labels.split("|"))
