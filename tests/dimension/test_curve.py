import numpy as np

from embedlab.dimension.curve import CurvePoint, compute_seed_ranges


def create_steps(*values):
    return [CurvePoint(dim, list(scores), [], 0) for dim, scores in enumerate(values, 1)]


def test_a_point_with_one_seed_gets_the_median_range_of_the_others():
    ranges = compute_seed_ranges(create_steps([0.3], [0.40, 0.42], [0.5, 0.54, 0.51], [0.5, 0.6]))
    np.testing.assert_allclose(ranges, [(0.28, 0.32), (0.40, 0.42), (0.5, 0.54), (0.5, 0.6)])


def test_a_sweep_with_one_seed_has_no_range():
    assert compute_seed_ranges(create_steps([0.3], [0.4])) == [(0.3, 0.3), (0.4, 0.4)]
