"""The compiled core. It knows packed arrays and engines, and nothing of kernels or files."""
