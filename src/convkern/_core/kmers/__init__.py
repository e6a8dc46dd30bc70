"""The engines of the kernels that compare windows of strings."""
