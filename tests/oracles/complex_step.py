"""Derivatives of normalised kernels by the complex step, which has no cancellation."""

import numpy as np


def _table(n, m, cell):
    F = np.zeros((n + 2, m + 2), dtype=complex)
    for i in range(n + 1):
        for j in range(m + 1):
            F[i, j] = cell(i, j, F[i - 1, j - 1], F[i - 1, j] + F[i, j - 1]) if i or j else 1
    return F[n, m]


def soft_edit(x, y, gamma, gap):
    def cell(i, j, diagonal, sides):
        same = i and j and x[i - 1] == y[j - 1]
        return (1 if same else np.exp(-gamma)) * diagonal + np.exp(-gamma * gap) * sides

    return _table(len(x), len(y), cell)


def global_alignment(x, y, sigma):
    def cell(i, j, diagonal, sides):
        g = np.exp(-np.sum((x[i - 1] - y[j - 1]) ** 2) / (2 * sigma**2)) if i and j else 0
        return g / (2 - g) * (diagonal + sides)

    return _table(len(x), len(y), cell)


def gradient(kernel, X, params):
    """Return the derivatives by the logarithm of each parameter. "width" asks to normalise."""

    def matrix(width=None, **own):
        K = np.array([[kernel(x, y, **own) for y in X] for x in X])
        return K if width is None else (K / np.sqrt(np.outer(*[K.diagonal()] * 2))) ** (1 / width)

    stepped = ({**params, name: params[name] * (1 + 1e-30j)} for name in params)
    return np.dstack([matrix(**values).imag / 1e-30 for values in stepped])
