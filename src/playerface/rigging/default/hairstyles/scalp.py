"""Hair that lies on the scalp: where it grows, how it is combed, and its paint."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator

from playerface.rigging.default.canvas import sample
from playerface.rigging.default.hair import CHART_SIZE, SKULL_CENTRE, depth_in_hair, to_chart
from playerface.rigging.default.hairstyles.body import Body, outwards
from playerface.rigging.head import Floats, smoothstep, unit

# Degrees around the skull from the front, and the hairline's height there.
ROUNDED_HAIRLINE = PchipInterpolator(
    (0, 12, 26, 36, 44, 51, 58, 65, 71, 77, 82, 90, 102, 112, 124, 140, 180),
    (67, 66, 61, 53, 44, 34, 23, 12, 2, 0, 10, 13, 9, -4, -30, -48, -55),
)
_HAIRS = 200_000  # on a whole sphere, if each were a millimetre long

Flow = Callable[[Floats], Floats]  # points to the way that the hair lies there
Field = Callable[[Floats], Floats]  # points to a number for each


@dataclass(frozen=True)
class Growth:
    depth: Field  # inside the hairline
    flow: Flow
    length: float  # of a painted hair
    fade: float = 7.0  # how far in from the hairline the hair is thickest
    cover: float = 1.0  # of the skin between the hairs
    contrast: float = 0.2
    unruliness: float = 0.08  # radians
    curl: float = 0.0  # radians along a hair
    tone: float = 0.95


def inside(hairline: PchipInterpolator) -> Field:
    return lambda points: depth_in_hair(points, hairline)


def spread_roots(body: Body, depth: Field, count: int, shallowest: float, deepest: float = np.inf) -> Floats:
    """Those of `count` evenly spread points on the skull that lie between two depths."""
    height, turn = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * np.pi * (3 - np.sqrt(5))
    girth = np.sqrt(1 - height**2)
    points = SKULL_CENTRE + 85 * np.c_[girth * np.cos(turn), height, girth * np.sin(turn)]
    depths = depth(points)
    return body.on_skull(points[(depths > shallowest) & (depths < deepest)])


def combed(body: Body, flow: Flow, roots: Floats, lengths: Floats, twists: Floats) -> Floats:
    """[N, rows, 3] paths over the skull. Each step is turned from the flow by `twists` [N, rows - 1] radians."""
    path = [roots]
    for twist in twists.T[..., None]:
        normal = outwards(path[-1])
        sideways = unit(np.cross(normal, flow(path[-1])))
        heading = np.cross(sideways, normal) * np.cos(twist) + sideways * np.sin(twist)
        path.append(body.on_skull(path[-1] + heading * lengths[:, None] / twists.shape[1]))
    return np.stack(path, 1)


def painted(body: Body, growth: Growth, points: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The hair's cover, and its tone of about 1, at points of the scalp."""
    roots = spread_roots(body, growth.depth, int(_HAIRS / np.sqrt(growth.length)), -5)
    roots = body.on_skull(roots + random.normal(0, 0.7, roots.shape))
    thickness = smoothstep(-5, growth.fade, growth.depth(roots))
    roots = roots[random.uniform(size=len(roots)) < thickness]
    count, steps = len(roots), 5 if growth.length > 4 else 1
    twists = random.normal(0, growth.unruliness, (count, 1)) + growth.curl * np.linspace(-0.5, 0.5, steps)
    paths = to_chart(combed(body, growth.flow, roots, growth.length * random.uniform(0.5, 1.3, count), twists))
    paths = np.rint(paths * 16).astype(np.int32)

    hairs, tones = np.zeros((CHART_SIZE,) * 2, np.uint8), np.full((CHART_SIZE,) * 2, 100, np.uint8)
    cv2.polylines(hairs, list(paths), False, 255, 1, cv2.LINE_AA, 4)
    for batch in np.array_split(random.permutation(paths), 200):
        cv2.polylines(tones, list(batch), False, 100 * random.normal(1, growth.contrast), 2, cv2.LINE_8, 4)
    places, depth = to_chart(points), growth.depth(points)
    strokes, tone = (sample(cv2.GaussianBlur(chart, (0, 0), 1.0), places) for chart in (hairs, tones))
    between = growth.cover * smoothstep(-2, growth.fade, depth)
    return 1 - (1 - between) * (1 - 0.85 * strokes / 255 * smoothstep(-6, 2, depth)), growth.tone * tone / 100


def thickened(body: Body, depth: Field, thickness: Floats | float, over: float) -> Floats:
    """The body's vertices, with the scalp raised to `thickness` at `over` inside the hairline."""
    lift = thickness * smoothstep(0, over, depth(body.points)) * (1 - body.is_ear)
    return body.points + lift[:, None] * outwards(body.points)
