"""Drawing the link graph's groups, and the links between them, as SVG."""

import math
from collections.abc import Callable
from os.path import commonprefix
from typing import Any, NamedTuple

from salticid.reports.rendering import render
from salticid.reports.types import GraphReport, PageGroup

_WIDTH = 960
_ROW_HEIGHT, _FEWEST_ROWS, _CAPTION = 76, 4, 28
_NEAREST, _BULGE = 70, 130
_LARGEST, _SMALLEST = 34, 6
_LABEL = 24
_ARROWS = 30
_BEND = 0.16
_FEWEST_SECTIONS = 2


class _Circle(NamedTuple):
    x: float
    y: float
    radius: float


def site_map(report: GraphReport, link_to: Callable[[str], str] = str) -> str:
    """By section, or by subject if hardly any sections link to another.

    A circle leads to `link_to` of its top page's URL.
    """
    joined = [each for each in report["sections"] if each["links_to"].keys() - {each["name"]}]
    kind = "sections" if len(joined) >= _FEWEST_SECTIONS else "subjects"
    groups = report["sections"] if kind == "sections" else report["subjects"]
    largest = max((group["pages"] for group in groups), default=1)
    rows = max(_FEWEST_ROWS, math.ceil(len(groups) / 2))
    labels = _labels([group["name"] for group in groups])
    circles, nodes = {}, []
    for place, group in enumerate(groups):
        # Two arcs of evenly spaced rows, with the labels outside, so that nothing covers a label.
        row, side = place // 2, 1 if place % 2 else -1
        down = (row + 0.5) / math.ceil(len(groups) / 2)
        x = _WIDTH / 2 + side * (_NEAREST + _BULGE * math.sin(math.pi * down))
        radius = max(_SMALLEST, _LARGEST * math.sqrt(group["pages"] / largest))
        circles[group["name"]] = circle = _Circle(x, down * rows * _ROW_HEIGHT, radius)
        is_web_page = group["top_url"].startswith(("http://", "https://"))
        drawn = {
            "label": labels[place],
            "label_x": x + side * (radius + 8),
            "anchor": "start" if side > 0 else "end",
            "link": link_to(group["top_url"]) if is_web_page else None,
        }
        nodes.append({**group, **circle._asdict(), **drawn})
    size = {"width": _WIDTH, "height": rows * _ROW_HEIGHT + _CAPTION}
    return render("map.svg", kind=kind, nodes=nodes, arrows=_arrows(groups, circles), **size)


def _labels(names: list[str]) -> list[str]:
    """Each name, cut to show where it first differs from the one that is most like it."""
    labels = []
    for name in names:
        others = (other for other in names if other != name)
        shared = max((len(commonprefix([name, other])) for other in others), default=0)  # noqa: RUF071
        start = max(0, min(shared - _LABEL // 2, len(name) - _LABEL))
        start = start if shared >= _LABEL else 0
        end = start + _LABEL
        labels.append(("…" if start else "") + name[start:end] + ("…" if name[end:] else ""))
    return labels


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
