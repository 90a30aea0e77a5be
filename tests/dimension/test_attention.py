import json
import math

import numpy as np
import pytest
from helpers import compute_numeric_gradient
from scipy.special import softmax

from embedlab.api.studies import run_planned_study
from embedlab.base.errors import EmbedlabError
from embedlab.base.progress import ignore_progress
from embedlab.dimension.attention import (
    MIN_OVERLAP,
    PATTERNS,
    compute_gradients,
    compute_overlap,
    create_pattern,
    create_target_matrix,
    fit_head,
)
from embedlab.dimension.model_config import read_config
from embedlab.studies.attention.common import HEAD_SIZES
from embedlab.studies.attention.curve import OverlapCurveStudy
from embedlab.studies.attention.growth import HeadGrowthStudy
from embedlab.studies.attention.split import HeadSplitStudy


@pytest.mark.parametrize("head_count", [1, 3])
def test_gradient_matches_central_differences(head_count):
    random = np.random.default_rng(0)
    (queries, keys), target = random.normal(0, 1, (2, head_count, 6, 3)), random.integers(6, size=(6, 3))

    def compute_loss():
        return -(create_target_matrix(target) * np.log(softmax(1.7 * queries @ keys.mT, axis=2).mean(axis=0))).sum()

    for array, gradient in zip((queries, keys), compute_gradients(queries, keys, 1.7, target), strict=True):
        np.testing.assert_allclose(gradient, compute_numeric_gradient(compute_loss, array), atol=1e-6)


@pytest.mark.parametrize("scaled", [True, False])
@pytest.mark.parametrize("name", PATTERNS)
def test_attention_is_softmax_of_vectors_with_norm_sqrt_d(name, scaled):
    head = fit_head(create_pattern(name, 20, 3), 9, scaled)
    np.testing.assert_allclose(np.linalg.norm([head.queries, head.keys], axis=2), 3, rtol=1e-5)
    np.testing.assert_allclose(head.attention, softmax(head.queries @ head.keys.T / (3 if scaled else 1), 1), atol=1e-4)


def test_fit_reaches_known_optima():
    """With enough dimensions the optimal keys form a simplex, and in two dimensions a regular polygon."""
    target = create_pattern("previous", 16, 1)
    simplex = 1 / (1 + 15 * math.exp(-4 * (1 + 1 / 15)))
    polygon = softmax(2 * np.cos(np.arange(16) * math.pi / 8))[0]
    assert compute_overlap(fit_head(target, 16, scaled=True).attention, target) == pytest.approx(simplex, abs=0.003)
    assert compute_overlap(fit_head(target, 2, scaled=False).attention, target) == pytest.approx(polygon, abs=0.01)


def test_needed_head_size_is_minimal_and_depends_on_scaling(workspace):
    result = HeadGrowthStudy.plan(workspace, "random", 1, 64).load_partial_result(workspace)
    scaled, unscaled = (result.fit_series(scaled).head_sizes for scaled in (True, False))
    target = create_pattern("random", 64, 1)
    below, at = (compute_overlap(fit_head(target, scaled[64] - offset, True).attention, target) for offset in (1, 0))
    assert below < MIN_OVERLAP <= at
    assert unscaled[16] < unscaled[64] < scaled[16] < scaled[64]


def test_more_heads_raise_overlap_until_they_are_too_small(workspace):
    overlaps = HeadSplitStudy.plan(workspace, 256, 4, 32).load_partial_result(workspace).overlaps
    assert (overlaps[1], overlaps[2]) == pytest.approx((0.25, 0.5), abs=0.06)
    assert overlaps[4] > MIN_OVERLAP > overlaps[32]


def test_large_fit_needs_a_job_and_is_cached(workspace):
    study = OverlapCurveStudy.plan(workspace, "window", 2, 128, scaled=False)
    assert study.load_partial_result(workspace) is None
    result = run_planned_study(workspace, study, ignore_progress)
    assert np.shape(result.heatmaps) == (len(HEAD_SIZES), 64, 64)
    assert result.overlaps[0] < 0.2 < MIN_OVERLAP < result.overlaps[-1]
    assert len(list(workspace.root.glob("experiments/attention-curve-*/result.json"))) == 1


def test_growth_result_gains_one_point_per_job_and_shares_it(workspace):
    study = HeadGrowthStudy.plan(workspace, max_length=128)
    assert [row["length"] for row in study.load_partial_result(workspace).list_rows()] == [16, 16, 32, 32, 64, 64]
    assert not list(workspace.root.glob("experiments/*"))
    first_request, second_request = study.run_study(workspace, ignore_progress).requests
    study.subtasks[first_request.kind](workspace, ignore_progress, **first_request.params)
    dependencies = study.run_study(workspace, ignore_progress)
    assert (dependencies.requests, dependencies.fraction) == ([second_request], 0.5)
    longer = HeadGrowthStudy.plan(workspace, max_length=256).load_partial_result(workspace)
    assert (len(longer.list_rows()), longer.is_complete) == (7, False)


@pytest.mark.parametrize(
    ("study_type", "name", "value"),
    [
        (OverlapCurveStudy, "length", 100),
        (OverlapCurveStudy, "pattern_name", "next"),
        (HeadGrowthStudy, "key_count", 0),
        (HeadSplitStudy, "model_dim", 1),
    ],
)
def test_plan_rejects_invalid_option(workspace, study_type, name, value):
    with pytest.raises(EmbedlabError, match=f"{name} must be one of .*, not {value!r}"):
        study_type.plan(workspace, **{name: value})


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"model_type": "gpt2", "n_embd": 768, "n_head": 12, "n_positions": 1024}, ("gpt2", 1024, 64)),
        ({"_name_or_path": "a/b", "d_model": 512, "d_kv": 32, "num_heads": 8, "n_positions": 512}, ("b", 512, 32)),
        ({"hidden_size": 768, "num_attention_heads": 12, "image_size": 224, "patch_size": 16}, ("Your model", 197, 64)),
        ({"text_config": {"head_dim": 256, "max_position_embeddings": 8192}}, ("Your model", 8192, 256)),
        ({"qk_nope_head_dim": 128, "qk_rope_head_dim": 64, "max_seq_len": 99}, ("Your model", 99, 192)),
        ({"qk_nope_head_dim": 128, "qk_rope_head_dim": 64, "head_dim": 64}, ("Your model", None, 192)),
        ({"head_dim": 512, "qk_rope_head_dim": 64, "max_position_embeddings": 99}, ("Your model", 99, 512)),
        ({"model_type": "mt5", "d_kv": 64, "d_model": 512, "num_heads": 6}, ("mt5", None, 64)),
        ({"model_type": "bloom", "n_embed": 1024, "num_attention_heads": 16}, ("bloom", None, 64)),
        ({"model_type": "zamba2", "attention_head_dim": 160, "kv_channels": 80}, ("zamba2", None, 160)),
        ({"model_type": ["llama"], "d_kv": 8, "text_config": None}, ("['llama']", None, 8)),
    ],
)
def test_read_config_returns_length_and_head_size(config, expected):
    assert read_config(json.dumps(config).encode("utf-16")) == expected


@pytest.mark.parametrize(
    ("section", "length", "head_size"),
    [
        ({"model_type": "llama", "max_position_embeddings": 4096}, 4096, 128),
        ({"model_type": "llama", "hidden_size": 2048}, 2048, 64),
        ({"model_type": "gemma3_text", "hidden_size": 3840, "num_attention_heads": 16}, 131072, 256),
        ({"model_type": "clip_text_model"}, 77, 64),
        ({"model_type": "trocr", "d_model": 1024, "decoder_attention_heads": 16}, None, 64),
        ({"text_config": {"model_type": "gemma", "hidden_size": 2048}}, 8192, 256),
        ({"head_dim": 256, "global_head_dim": 512}, None, 512),
        (
            {
                "head_dim": 256,
                "layer_types": ["sliding_attention", "full_attention"],
                "per_layer_config": {"01": {"head_dim": 512}},
            },
            None,
            512,
        ),
    ],
)
@pytest.mark.parametrize("key", ["text_config", "llm_config", "language_config", "decoder"])
def test_read_config_fills_nested_sections_with_class_defaults(key, section, length, head_size):
    config = {"hidden_size": 96, "encoder": {"head_dim": 7}, "vision_config": {"head_dim": 9}, key: section}
    assert read_config(json.dumps(config).encode()) == ("Your model", length, head_size)


def test_read_config_prefers_the_main_model_to_an_auxiliary_decoder():
    assert read_config(b'{"head_dim": 64, "decoder_config": {"head_dim": 32}}').head_size == 64


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{", "not valid JSON"),
        (b"[1]", "not a model's"),
        (b'{"n_head": 0}', "no head size"),
        (b'{"qk_rope_head_dim": 64}', "no head size"),
        (b'{"text_config": {"model_type": "unknown"}, "vision_config": {"head_dim": 64}}', "no head size"),
    ],
)
def test_read_config_error_names_the_cause(content, cause):
    with pytest.raises(EmbedlabError, match=cause):
        read_config(content)
