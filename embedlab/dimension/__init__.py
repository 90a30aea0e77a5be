"""The numerics of choosing a dimension: the rule, other predictors, and the reading of a sweep's curve."""
