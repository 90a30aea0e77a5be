import math

import pytest

import embedlab
from embedlab.api.studies import run_study
from embedlab.evaluation.planted import generate_planted_text
from embedlab.jobs.job import PendingDependencies
from embedlab.studies.rule_test.result import Measurement, RuleTestResult
from embedlab.studies.rule_test.study import RuleTest


@pytest.mark.parametrize(("constant", "position"), [(5, "above"), (8.33, "inside"), (12, "below")])
def test_fitted_constant_is_compared_with_the_rule(constant, position):
    measurements = [
        Measurement(n, 10**6, constant * math.log(n) + error)
        for n, error in ((500, 2), (2000, -2), (8000, 1), (30_000, -1))
    ]
    result = RuleTestResult(
        [*measurements, Measurement(60_000, 10**6, None)], [], PendingDependencies([], 1), study=None, workspace=None
    )
    assert result.constant.slope == pytest.approx(constant, abs=0.1)
    assert f"8.33 is {position}" in str(result)


def test_planted_dim_does_not_grow_with_vocabulary_size():
    corpus = embedlab.add(texts=generate_planted_text(6, words=1000, sentences=15_000), name="planted")
    result = run_study(RuleTest, corpus=corpus, method="ppmi-svd")
    assert [each.words for each in result.by_words] == pytest.approx([1000, 500, 250], rel=0.05)
    assert [each.tokens for each in result.by_text] == [37_500, 75_000, 150_000, 300_000]
    assert all(4 <= each.dim <= 12 for each in result.by_words + result.by_text)
    assert result.constant.high < 8.33
