"""A map of a site: its sections on a ring, sized by pages and joined by their heaviest links."""

import math
from typing import Any, NamedTuple

from salticid.reports.rendering import render
from salticid.reports.types import GraphReport, PageGroup

WIDTH, HEIGHT = 900, 560
_RING = (215, 195)
_LARGEST, _SMALLEST = 42, 6
_ARROWS = 30
_BEND = 0.16
_FEWEST_SECTIONS = 2


class _Circle(NamedTuple):
    x: float
    y: float
    radius: float


def site_map(report: GraphReport) -> str:
    """Draw the map as SVG: by section, or by subject if hardly any sections link to another."""
    joined = [each for each in report["sections"] if each["links_to"].keys() - {each["name"]}]
    kind = "sections" if len(joined) >= _FEWEST_SECTIONS else "subjects"
    groups = report["sections"] if kind == "sections" else report["subjects"]
    largest = max((group["pages"] for group in groups), default=1)
    circles, nodes = {}, []
    for place, group in enumerate(groups):
        # Offset, so that no two neighbours at the top or the bottom share a line for their labels.
        angle = 2 * math.pi * (place + 0.25) / len(groups) - math.pi / 2
        radius = max(_SMALLEST, _LARGEST * math.sqrt(group["pages"] / largest))
        x, y = WIDTH / 2 + _RING[0] * math.cos(angle), HEIGHT / 2 + _RING[1] * math.sin(angle)
        circles[group["name"]] = _Circle(x, y, radius)
        side = 1 if math.cos(angle) >= 0 else -1
        label = {"label_x": x + side * (radius + 8), "anchor": "start" if side > 0 else "end"}
        nodes.append({**group, **circles[group["name"]]._asdict(), **label})
    arrows = _arrows(groups, circles)
    return render("map.svg", kind=kind, nodes=nodes, arrows=arrows, width=WIDTH, height=HEIGHT)


def _arrows(groups: list[PageGroup], circles: dict[str, _Circle]) -> list[dict[str, Any]]:
    flows = [
        (count, group["name"], target)
        for group in groups
        for target, count in group["links_to"].items()
        if target != group["name"]
    ]
    flows = sorted(flows, reverse=True)[:_ARROWS]
    return [
        {
            "path": _curve(circles[source], circles[target]),
            "width": 0.6 + 6 * count / flows[0][0],
            "title": f"{source} → {target}: {count:,}",
        }
        for count, source, target in flows
    ]


def _curve(start: _Circle, end: _Circle) -> str:
    """An SVG path, bent to its left so that the two directions between a pair stay apart."""
    bend_x = (start.x + end.x) / 2 + _BEND * (end.y - start.y)
    bend_y = (start.y + end.y) / 2 - _BEND * (end.x - start.x)

    def rim(circle: _Circle, gap: float) -> str:
        share = (circle.radius + gap) / math.hypot(bend_x - circle.x, bend_y - circle.y)
        x, y = circle.x + share * (bend_x - circle.x), circle.y + share * (bend_y - circle.y)
        return f"{x:.1f} {y:.1f}"

    return f"M{rim(start, 2)} Q{bend_x:.1f} {bend_y:.1f} {rim(end, 12)}"
