"""The built-in kernels, one to a file."""
