"""The output layer, the optimisers and the training loop that NNLM and RNNLM share."""
