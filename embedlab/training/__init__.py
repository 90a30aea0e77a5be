"""Train, score and store models of stored corpora."""
