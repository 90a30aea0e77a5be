"""Put each point's label on the first side where it covers no other label, point or line."""

from collections.abc import Sequence

Point = tuple[float, float]
Box = tuple[float, float, float, float]

SIDES = {
    "top center": (0, 1),
    "bottom center": (0, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top left": (-1, 1),
    "bottom right": (1, -1),
    "top right": (1, 1),
    "bottom left": (-1, -1),
}
CHARACTER_WIDTH, LINE_HEIGHT, MARKER_RADIUS = 6.7, 17, 7  # pixels, at 14 px


def estimate_text_width(text: str) -> float:
    return CHARACTER_WIDTH * sum(1 if character.isascii() else 2 for character in text)


def choose_label_positions(
    labels: Sequence[str], points: Sequence[Point], line: Sequence[Point], width: float, height: float
) -> list[str | None]:
    """Return each label's text position, or None where none fits. `points` are in pixels from the bottom left."""
    occupied = [(x - MARKER_RADIUS, y - MARKER_RADIUS, x + MARKER_RADIUS, y + MARKER_RADIUS) for x, y in points]
    occupied += [(x - 1, y - 1, x + 1, y + 1) for x, y in line]
    sides: list[str | None] = []
    for label, (x, y) in zip(labels, points, strict=True):
        half_width, half_height = estimate_text_width(label) / 2, LINE_HEIGHT / 2
        sides.append(None)
        for side, (right, up) in SIDES.items():
            centre_x, centre_y = (
                x + right * (MARKER_RADIUS + 1 + half_width),
                y + up * (MARKER_RADIUS + 1 + half_height),
            )
            box = (centre_x - half_width, centre_y - half_height, centre_x + half_width, centre_y + half_height)
            is_inside = box[0] >= 0 and box[1] >= 0 and box[2] <= width and box[3] <= height
            if is_inside and not any(_has_overlap(box, other) for other in occupied):
                sides[-1] = side
                occupied.append(box)
                break
    return sides


def _has_overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
