"""The sampling, SIMD kernels and training loop that skip-gram and CBOW share."""
