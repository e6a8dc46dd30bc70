"""The engines of the tree kernels."""
