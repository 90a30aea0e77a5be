"""The defaults of transformers' configuration classes (version 5.27), which a nested config.json may omit."""

_KEYS = ("hidden_size", "num_attention_heads", "head_dim", "max_position_embeddings")
_MODEL_TYPES = {  # a head_dim of None is hidden_size / num_attention_heads
    (256, 4, None, 77): "groupvit_text_model",
    (512, 8, None, 16): "owlv2_text_model owlvit_text_model",
    (512, 8, None, 77): "clip_text_model clipseg_text_model xclip_text_model",
    (768, 6, None, 77): "aimv2_text_model",
    (768, 8, None, 512): "blip_text_model",
    (768, 12, None, 64): "siglip2_text_model siglip_text_model",
    (768, 12, None, 512): "align_text_model bert chinese_clip_text_model flava_text_model",
    (768, 12, None, 514): "bridgetower_text_model clap_text_model",
    (768, 12, None, 2048): "opt",
    (768, 12, None, 8192): "modernbert",
    (1024, 16, None, 514): "altclip_text_model",
    (1024, 16, 128, 131072): "paddleocr_vl_text",
    (2048, 8, 256, 32768): "gemma3n_text",
    (2048, 16, None, 32768): "qwen2_moe",
    (2048, 16, 128, 128000): "lfm3",
    (2048, 16, 128, 131072): "cosmos3_edge_text",
    (2048, 16, 256, 32768): "qwen3_5_moe_text qwen4_exp_text qwen4_moe_text qwen4_text",
    (2048, 32, None, 2048): "phi",
    (2048, 32, None, 32768): "qwen3_moe",
    (2304, 8, 256, 8192): "gemma2",
    (2304, 8, 256, 131072): "gemma3_text t5gemma2_text",
    (2304, 24, 128, 1048576): "inkling2_loop_text",
    (2560, 32, None, 4096): "stablelm",
    (2560, 32, None, 128000): "lfm2",
    (2560, 32, 128, 16384): "molmo3_text",
    (3072, 16, 256, 8192): "gemma",
    (3072, 32, None, 4096): "phi3",
    (3584, 28, None, 32768): "qwen2_5_omni_text",
    (4096, 16, 256, 32768): "qwen3_5_text",
    (4096, 32, None, 2048): "aria_text granite llama olmo2",
    (4096, 32, None, 9216): "emu3_text_model",
    (4096, 32, None, 32768): "qwen2",
    (4096, 32, None, 131072): "mistral mixtral mllama_text_model",
    (4096, 32, 128, 4096): "nemotron_h",
    (4096, 32, 128, 32768): "qwen3",
    (4096, 32, 128, 36864): "molmo2_text",
    (4096, 32, 128, 128000): "qwen3_vl_text",
    (4096, 64, None, 16384): "persimmon",
    (4608, 48, 128, 1048576): "inkling2_text",
    (5120, 40, 128, 131072): "llama4_text",
    (6144, 64, None, 2048): "gpt_neox",
    (6144, 64, 128, 131072): "inkling_text",
    (6144, 64, 128, 524288): "minimax_m3_vl_text",
    (6656, 32, 128, 131072): "muse_glimmer_text",
    (8192, 64, None, 8192): "cohere cohere2",
    (8192, 64, None, 32768): "qwen2_5_vl_text qwen2_vl_text",
    (8192, 128, 64, 1048576): "muse_spark_text",
}


def get_defaults(model_type: object) -> dict[str, int | None]:
    """Return the default sizes of `model_type`, or an empty dict if it is unknown."""
    matches = (values for values, model_types in _MODEL_TYPES.items() if model_type in model_types.split())
    return dict(zip(_KEYS, next(matches, ()), strict=False))
