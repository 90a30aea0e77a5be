"""A transformer's sequence length and head size, from its Hugging Face config.json."""

import json
from typing import Any, NamedTuple

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.decoding import decode_bytes
from embedlab.dimension.model_defaults import get_defaults

Config = dict[str, Any]

# The keys under which architectures store each value, in order of precedence.
_LENGTH_KEYS = (
    "max_position_embeddings n_positions n_ctx max_seq_len max_sequence_length seq_length max_source_positions "
    "model_max_length"
)
_MODEL_DIM_KEYS = "hidden_size n_embd n_embed d_model dim emb_dim embed_dim"
_HEAD_COUNT_KEYS = (
    "num_attention_heads n_head n_heads num_heads attention_heads encoder_attention_heads decoder_attention_heads "
    "num_encoder_attention_heads encoder_num_attention_heads"
)
_HEAD_SIZE_KEYS = "global_head_dim head_dim attention_head_dim attention_head_size d_kv d_head dim_head kv_channels"
_LANGUAGE_MODEL_KEYS = "text_config llm_config language_config vlm_config thinker_config"
_COMPONENT_KEYS = "decoder decoder_config generator text_encoder encoder encoder_config"


class AttentionShape(NamedTuple):
    name: str
    length: int | None  # None where positions are relative, as in mT5 and BLOOM
    head_size: int


def read_config(content: bytes) -> AttentionShape:
    """Parse the bytes of a config.json. Raise EmbedlabError if they are not a JSON object or give no head size."""
    try:
        root = json.loads(decode_bytes(content))
    except json.JSONDecodeError as error:
        raise EmbedlabError(f"it is not valid JSON at line {error.lineno} ({error.msg.lower()})") from None
    except ValueError, RecursionError:
        root = None
    if not isinstance(root, dict):
        raise EmbedlabError("it is not a model's config.json")
    config = root
    while (section := _find_section(config)) is not None:
        config = section
    if not (head_size := _compute_head_size(config)):
        raise EmbedlabError("it gives no head size: neither head_dim, nor hidden_size and num_attention_heads")
    name = str(root.get("_name_or_path") or "").rstrip("/").rpartition("/")[2] or root.get("model_type")
    return AttentionShape(str(name or "Your model")[:30], _compute_length(config), head_size)


def _find_section(config: Config) -> Config | None:
    """Return the nested configuration of the language model, or of a component if `config` itself has no heads."""
    keys = _LANGUAGE_MODEL_KEYS.split() + ([] if _compute_head_size(config) else _COMPONENT_KEYS.split())
    return next((config[key] for key in keys if isinstance(config.get(key), dict) and config[key]), None)


def _compute_head_size(config: Config) -> int:
    """Return the dimension of a query and key, or 0 if `config` gives none."""
    config = config | _get_full_attention_overrides(config)
    # Latent attention (DeepSeek-V3) concatenates two parts. Without qk_nope_head_dim, the rotary part is in head_dim.
    if unrotated_size := _get_integer(config, "qk_nope_head_dim"):
        return unrotated_size + _get_integer(config, "qk_rope_head_dim")
    model_dim, head_count = _get_integer(config, _MODEL_DIM_KEYS), _get_integer(config, _HEAD_COUNT_KEYS)
    return _get_integer(config, _HEAD_SIZE_KEYS) or (head_count and model_dim // head_count)


def _get_full_attention_overrides(config: Config) -> Config:
    """Return the per_layer_config of a layer that attends to the whole sequence. Gemma 4 has larger heads there."""
    match config:
        case {"layer_types": list(layer_types), "per_layer_config": dict(layers)} if "full_attention" in layer_types:
            index = str(layer_types.index("full_attention"))
            matches = (value for key, value in layers.items() if key == index.zfill(len(key)))
            return next((value for value in matches if isinstance(value, dict)), {})
    return {}


def _compute_length(config: Config) -> int | None:
    image_size, patch_size = _get_integer(config, "image_size"), _get_integer(config, "patch_size")
    patch_count = patch_size and (image_size // patch_size) ** 2
    return _get_integer(config, _LENGTH_KEYS) or (patch_count + 1 if patch_count else None)


def _get_integer(config: Config, keys: str) -> int:
    """Return the first positive value among `keys`, or 0. The model type's default applies if all are absent."""
    source = config if config.keys() & keys.split() else get_defaults(config.get("model_type"))
    values: list[Any] = [source.get(key) for key in keys.split()]
    return next((int(value) for value in values if type(value) in (int, float) and 1 <= value <= 1e9), 0)
