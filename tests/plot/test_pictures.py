import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.decomposition import KernelPCA

import convkern as ck
from convkern import plot


@pytest.fixture
def ax():
    return Figure(figsize=(5, 5), dpi=40).subplots()


def clusters(count):
    """Return a Gram matrix of three tight clusters in mixed order, and their labels."""
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(count) % 3)
    points = np.array([[0, 0], [1, 0], [0, 2]])[labels] + rng.normal(0, 0.05, (count, 2))
    return np.exp(-cdist(points, points, "sqeuclidean")), labels


def written(texts):
    return [text.get_text() for text in texts]


def draw(ax):
    ax.figure.savefig(io.BytesIO(), format="png")


def test_heatmap_reorders_values_names_and_classes_alike(ax):
    K, labels = clusters(10)
    before = K.copy()
    assert plot.heatmap(K, labels, ax=ax) is ax
    order = list(map(int, written(ax.get_yticklabels())))
    assert_array_equal(ax.images[0].get_array(), before[np.ix_(order, order)])
    assert np.count_nonzero(np.diff(labels[order])) == 2
    legend = ax.get_legend()
    key = dict(zip(written(legend.get_texts()), legend.legend_handles, strict=True))
    assert_array_equal(
        ax.images[1].get_array()[:, 0], [key[str(label)].get_color() for label in labels[order]]
    )
    assert_array_equal(K, before)


def test_a_large_heatmap_holds_means_of_blocks(ax):
    labels = np.random.default_rng(0).permutation(np.arange(2000) // 1000)
    K = np.where(labels[:, None] == labels, 0.5, 0.25).astype(np.float32)
    np.fill_diagonal(K, 1)
    plot.heatmap(K, ax=ax)
    expected = np.kron([[0.5, 0.25], [0.25, 0.5]], np.ones((500, 500))) + np.eye(1000) / 4
    assert_allclose(ax.images[0].get_array(), expected)
    assert ax.images[0].get_clim() == (0.25, 0.5)
    assert not len(ax.get_yticks())


def test_labels_that_all_differ_are_names(ax):
    plot.heatmap(clusters(3)[0], ["u", "v", "w"], ax=ax)
    assert sorted(written(ax.get_yticklabels())) == ["u", "v", "w"]
    assert ax.get_legend() is None


@pytest.mark.parametrize("count", [10, 400])
@pytest.mark.parametrize("scale", [1.0, 1e308, 1e-300])
def test_kernel_pca_agrees_with_scikit_learn(ax, count, scale):
    K, _ = clusters(count)
    assert plot.kernel_pca(K * scale, ax=ax) is ax
    peer = KernelPCA(kernel="precomputed", eigen_solver="dense")
    expected = peer.fit_transform(K)[:, :2]
    assert_allclose(ax.collections[0].get_offsets() / np.sqrt(scale), expected, atol=1e-6)
    assert f"{peer.eigenvalues_[1] / peer.eigenvalues_.sum():.1%}" in ax.get_ylabel()


def test_rare_labels_share_a_colour(ax):
    labels = ["big"] * 10 + [f"rare {i}" for i in range(20)]
    plot.kernel_pca(clusters(30)[0], labels, ax=ax)
    names = written(ax.get_legend().get_texts())
    assert (names[0], names[-1], len(names)) == ("big", "3 other labels", 19)
    assert [len(c.get_offsets()) for c in ax.collections] == [10, 3] + [1] * 17


@pytest.mark.parametrize("picture", [plot.heatmap, plot.kernel_pca])
@pytest.mark.parametrize(
    "K", [[[1]], np.eye(2), np.zeros((3, 3)), np.ones((400, 400)), np.eye(400), [[1, 2], [2, 1]]]
)
def test_degenerate_matrices_are_drawn(ax, picture, K):
    picture(K, ax=ax)
    draw(ax)
    drawn = ax.images[0].get_array() if ax.images else ax.collections[0].get_offsets()
    assert len(drawn) == len(K) and np.isfinite(drawn).all()


def test_users_text_stays_text(ax):
    names = ["$\\nonsense$", "_hidden", "caf\udce9", "x" * 500]
    expected = {"$\\nonsense$", "_hidden", "caf\ufffd", "x" * 17 + "…" + "x" * 10}
    plot.heatmap(clusters(4)[0], names, ids=names, ax=ax)
    draw(ax)
    assert set(written(ax.get_yticklabels())) == expected
    assert set(written(ax.get_legend().get_texts())) == expected


@pytest.mark.parametrize("picture", [plot.heatmap, plot.kernel_pca])
@pytest.mark.parametrize(
    ("K", "labels", "message"),
    [
        (np.ones((2, 3)), None, r"shape \(2, 3\)"),
        (np.ones((0, 0)), None, r"shape \(0, 0\)"),
        ([[1, 0.5], [0.1, 1]], None, r"0.5 at \[0, 1\] and 0.1 at \[1, 0\]"),
        ([[1, np.nan], [np.nan, 1]], None, r"nan at \[0, 1\]"),
        ([[0, 2], [2, 0]], None, "distances"),
        (["ACGT", "ACT"], None, r"k.gram\(X\)"),
        (np.broadcast_to(1.0, (50_001, 50_001)), None, "limit of 50,000"),
        (np.eye(2), ["a"], "1 labels for 2 items"),
        (np.eye(2), {"a": 1, "b": 2}, "order of the items"),
    ],
)
def test_bad_input_is_named(ax, picture, K, labels, message):
    with pytest.raises((ValueError, TypeError), match=message):
        picture(K, labels, ax=ax)


def test_posterior_has_the_letters_that_the_kernel_read(ax):
    k = ck.LocalAlignment()
    assert plot.posterior(2 * k.normalized(5), "MK-WV*", b"KWL", ax=ax) is ax
    assert_array_equal(ax.images[0].get_array(), k.posterior("MKWV", "KWL"))
    assert written(ax.get_yticklabels()) == list("MKWV")
    assert written(ax.get_xticklabels()) == list("KWL")


def test_a_long_posterior_keeps_its_path(ax):
    x = np.arange(600.0)
    plot.posterior(ck.GlobalAlignment(0.1), x, x, ax=ax)
    assert_allclose(ax.images[0].get_array(), np.eye(250), atol=1e-6)
    assert ax.get_xlim() == (-0.5, 599.5)


def test_posterior_refuses_what_has_none(ax):
    with pytest.raises(TypeError, match="must be a SoftEdit"):
        plot.posterior(ck.SoftEdit() + ck.SoftEdit(), "a", "b", ax=ax)
    with pytest.raises(ValueError, match="y is empty"):
        plot.posterior(ck.SoftEdit(), "a", "", ax=ax)


def test_without_axes_a_new_figure_is_made():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    first, second = plot.heatmap(np.eye(2)), plot.kernel_pca(np.eye(2))
    assert first.figure is not second.figure
    assert pyplot.fignum_exists(first.figure.number)
    pyplot.close("all")
