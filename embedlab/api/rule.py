from embedlab.api.parameters import validate_arguments
from embedlab.dimension.rule import compute_rule_dim as compute_rule


@validate_arguments
def rule(size: float) -> float:
    """Return the dimension that the rule n > 8.33 ln N gives for N items.

    Args:
        size: N, the number of words, positions or nodes.

    Returns:
        8.33 ln N, not rounded.

    Raises:
        EmbedlabError: If `size` is not a number from 1 to 1e100.
    """
    return compute_rule(size)
