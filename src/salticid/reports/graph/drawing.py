"""A map of a site: its sections on a ring, sized by pages and joined by their heaviest links."""

import math
from typing import Any, NamedTuple

from salticid.reports.rendering import render

WIDTH, HEIGHT = 900, 560
_RING = (215, 195)
_LARGEST, _SMALLEST = 42, 6
_ARROWS = 30
_BEND = 0.16
_FEWEST_SECTIONS = 2


class _Spot(NamedTuple):
    x: float
    y: float
    radius: float


def site_map(report: dict[str, Any]) -> str:
    """SVG. A site with hardly any folders that link to each other is mapped by subject."""
    joined = [each for each in report["sections"] if each["links_to"].keys() - {each["name"]}]
    kind = "sections" if len(joined) >= _FEWEST_SECTIONS else "subjects"
    groups = report[kind]
    largest = max((group["pages"] for group in groups), default=1)
    spots, nodes = {}, []
    for place, group in enumerate(groups):
        # Offset, so that no two neighbours at the top or the bottom share a line for their labels.
        angle = 2 * math.pi * (place + 0.25) / len(groups) - math.pi / 2
        radius = max(_SMALLEST, _LARGEST * math.sqrt(group["pages"] / largest))
        x, y = WIDTH / 2 + _RING[0] * math.cos(angle), HEIGHT / 2 + _RING[1] * math.sin(angle)
        spots[group["name"]] = _Spot(x, y, radius)
        side = 1 if math.cos(angle) >= 0 else -1
        label = {"label_x": x + side * (radius + 8), "anchor": "start" if side > 0 else "end"}
        nodes.append(group | spots[group["name"]]._asdict() | label)
    arrows = _arrows(groups, spots)
    return render("map.svg", kind=kind, nodes=nodes, arrows=arrows, width=WIDTH, height=HEIGHT)


def _arrows(groups: list[dict[str, Any]], spots: dict[str, _Spot]) -> list[dict[str, Any]]:
    flows = [
        (count, group["name"], target)
        for group in groups
        for target, count in group["links_to"].items()
        if target != group["name"]
    ]
    flows = sorted(flows, reverse=True)[:_ARROWS]
    return [
        {
            "path": _curve(spots[source], spots[target]),
            "width": 0.6 + 6 * count / flows[0][0],
            "title": f"{source} → {target}: {count:,}",
        }
        for count, source, target in flows
    ]


def _curve(start: _Spot, end: _Spot) -> str:
    """Bent to its left, so that the two directions between a pair stay apart."""
    bend_x = (start.x + end.x) / 2 + _BEND * (end.y - start.y)
    bend_y = (start.y + end.y) / 2 - _BEND * (end.x - start.x)

    def rim(spot: _Spot, gap: float) -> str:
        share = (spot.radius + gap) / math.hypot(bend_x - spot.x, bend_y - spot.y)
        return f"{spot.x + share * (bend_x - spot.x):.1f} {spot.y + share * (bend_y - spot.y):.1f}"

    return f"M{rim(start, 2)} Q{bend_x:.1f} {bend_y:.1f} {rim(end, 12)}"
