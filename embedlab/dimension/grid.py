"""Which dimensions a sweep tries."""

from embedlab.dimension.verdict import Outcome, Verdict

POWERS_OF_TWO = [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]
GRID_DIMS = sorted([*POWERS_OF_TWO, *(dim * 3 // 2 for dim in POWERS_OF_TWO[:-1])])
MAX_FLAT_DIM = 256  # a flat curve is followed this far, to see where it falls


def create_coarse_grid(rule: float, max_dim: int) -> list[int]:
    """Return the powers of two from about a tenth of `rule` to about twice it."""
    return [dim for dim in POWERS_OF_TWO if rule / 12 <= dim <= min(rule * 3, max_dim)] or [max_dim]


def choose_next_dims(tried: list[int], verdict: Verdict, max_dim: int) -> list[int]:
    """Return new dimensions: beyond `tried` where the answer is at its edge, and adjacent to the answer."""
    if verdict.recommended is None or verdict.best is None:
        return []
    candidates = set()
    if verdict.outcome == Outcome.RISING:
        candidates.update([dim for dim in POWERS_OF_TWO if dim > tried[-1]][:1])
    if verdict.recommended == tried[0]:
        candidates.update([dim for dim in POWERS_OF_TWO if dim < tried[0]][-1:])
    interior = [dim for dim in GRID_DIMS if tried[0] < dim < tried[-1]]
    for centre in (verdict.recommended, verdict.best):
        candidates.update([dim for dim in interior if dim < centre][-1:])
    candidates.update([dim for dim in interior if dim > verdict.recommended][:1])
    # Large models cost most, so a curve that is merely flat is extended last, and only while it has not fallen.
    if candidates <= set(tried) and verdict.best == tried[-1] < MAX_FLAT_DIM:
        candidates.update([dim for dim in GRID_DIMS if dim > tried[-1]][:1])
    return sorted(dim for dim in candidates - set(tried) if dim <= max_dim)
