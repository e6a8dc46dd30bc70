import gzip
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import convkern as ck

DNA = ["ACGTACGTTAGCNA", "ACGTTCGTTAGCCA", "TTGACGTACGGACA", "ACGTACGGTAGCCA"]
PROTEINS = ["MKVLAAGIWQE", "MKVLSAGIWQD", "MRVLAAGLFQE", "PEPKVLAAGIW"]
WORDS = ["kitten", "mitten", "a kitchen", "sitting"]
SERIES = [[0.0, 1, 2], [0.5, 1, 3, 2], [2.0, 0.5], [1.0, 1, 0]]
TREES = ["(S (A a) (B b))", "(S (A a) (B c))", "(S (A d) (B b) (A a))", "(T (S (A a) (B b)))"]


def fasta(items):
    return "".join(f">s{i} note\n{item}\n" for i, item in enumerate(items))


@pytest.fixture(autouse=True)
def inputs(convkern):
    Path("dna").write_text(fasta(DNA))
    Path("proteins").write_text(fasta(PROTEINS))
    Path("words").write_text("\n".join(WORDS))
    Path("series").write_text("".join(f"{i % 2},{str(x)[1:-1]}\n" for i, x in enumerate(SERIES)))
    Path("trees").write_text("".join(f"label\t{tree}\n" for tree in TREES))


ITEMS = {"dna": DNA, "proteins": PROTEINS, "words": WORDS, "series": SERIES, "trees": TREES}
CHOICES = {
    "dna": lambda: ck.LocalAlignment("dna"),
    "proteins": lambda: ck.LocalAlignment("protein"),
    "words": lambda: ck.SoftEdit(),
    "series": lambda: ck.GlobalAlignment(ck.median_sigma(SERIES)),
    "trees": lambda: ck.SubsetTree(),
    "dna --alphabet text": lambda: ck.SoftEdit(),
    "dna --kernel soft-edit -p gamma=1.5 -p alphabet=dna": lambda: ck.SoftEdit(1.5, alphabet="dna"),
    "proteins --kernel pair-hmm": lambda: ck.PairHMM("protein"),
    "proteins -p gap-open=8 -p scores=BLOSUM45": lambda: ck.LocalAlignment(
        gap_open=8, scores="BLOSUM45"
    ),
    "words --kernel pair-hmm": lambda: ck.PairHMM(ck.Alphabet(" aceghikmnst")),
    "series -p sigma=2 -p band=None": lambda: ck.GlobalAlignment(2),
    "dna --kernel global-alignment -p local=" + str((np.eye(4) + 0.1).tolist()).replace(" ", ""): (
        lambda: ck.GlobalAlignment(local=np.eye(4) + 0.1, alphabet="dna")
    ),
    "dna --kernel spectrum -p k=2 -p reverse_complement=true": lambda: ck.Spectrum(
        2, alphabet="dna", reverse_complement=True
    ),
    "words --kernel spectrum -p k=2": lambda: ck.Spectrum(2, alphabet=None),
    "proteins --kernel mismatch": lambda: ck.Mismatch(5, 1, alphabet="protein"),
    "dna --kernel gapped-kmer": lambda: ck.GappedKmer(10, 4, alphabet="dna"),
    "words --kernel subsequence -p k=2 -p decay=0.7": lambda: ck.Subsequence(2, 0.7),
    "dna --kernel weighted-degree -p degree=3": lambda: ck.WeightedDegree(3, alphabet="dna"),
    "trees --kernel subset-tree -p leaves=True": lambda: ck.SubsetTree(leaves=True),
    "trees --kernel subtree -p decay=0.5": lambda: ck.Subtree(0.5),
    "trees --kernel partial-tree": lambda: ck.PartialTree(),
    "trees --kernel elastic-tree": lambda: ck.ElasticTree(),
}


@pytest.mark.parametrize("options", CHOICES)
def test_kernels_and_repeating_a_run_from_its_notes(convkern, options):
    source, kernel = options.split()[0], CHOICES[options]()
    result = convkern(f"gram {options} -o out.npz")
    stored = ck.read_gram("out.npz")
    aligns = type(kernel) in (ck.SoftEdit, ck.PairHMM, ck.LocalAlignment, ck.GlobalAlignment)
    width = ck.median_width(kernel, ITEMS[source]) if aligns else 1
    assert_allclose(stored.matrix, kernel.normalized(width).gram(ITEMS[source]), rtol=1e-9)
    assert (stored.meta["kernel"], stored.values) == (type(kernel).__name__, "normalized")
    assert stored.meta["parameters"].keys() == kernel.get_params().keys()
    assert f"--width {stored.meta['width']!r}" in result.stderr

    # On other items the same options must give the same kernel, so nothing may be left open.
    lines = Path(source).read_text().splitlines()
    Path("half").write_text("\n".join(lines[: len(lines) // 2]))
    convkern("gram half -o half.npz", *stored.meta["notes"]["options"])
    assert_allclose(ck.read_gram("half.npz").matrix, stored.matrix[:2, :2], rtol=1e-9)


def test_a_kernel_that_counts_takes_the_median_width_if_asked(convkern):
    convkern("gram words --kernel spectrum -p k=2 --width median -o out.npz")
    assert ck.read_gram("out.npz").meta["width"] == ck.median_width(ck.Spectrum(2), WORDS)


@pytest.mark.parametrize("suffix", ["npz", "npy", "tsv", "zarr"])
@pytest.mark.parametrize("values", ["normalized", "log", "raw", "distance"])
def test_values_and_formats(convkern, values, suffix):
    if suffix == "zarr":
        pytest.importorskip("zarr")
    width = "--width 2" * (values == "normalized")
    result = convkern(f"gram words -p gamma=1 --values {values} {width} -o out.{suffix} --quiet")
    logs = ck.SoftEdit(1).gram(WORDS, log=True)
    squares = np.add.outer(logs.diagonal(), logs.diagonal()) / 2 - logs
    expected = {"normalized": np.exp(-squares / 2), "log": logs, "raw": np.exp(logs)}
    stored = ck.read_gram(f"out.{suffix}")
    assert_allclose(stored.matrix, expected.get(values, np.sqrt(squares)), rtol=1e-9)
    assert stored.values == (None if suffix == "npy" else values)
    assert result.output == ""


def test_running_again_finishes_a_store(convkern):
    pytest.importorskip("zarr")
    Path("many").write_text("\n".join(f"{i:b}" for i in range(300)))
    convkern("gram many -o out.zarr")
    whole = ck.read_gram("out.zarr").matrix
    Path("out.zarr/c/1/1").unlink()
    assert "3 of 4 blocks" in convkern("check out.zarr").stdout
    assert "gamma is None, not 3" in convkern("gram many -p gamma=3 -o out.zarr", status=1).stderr
    assert "3 of its 4 blocks" in convkern("gram many -o out.zarr").stderr
    assert_array_equal(ck.read_gram("out.zarr").matrix, whole)


def test_float32(convkern):
    convkern("gram dna -o 32.npy --dtype float32 --threads 2")
    convkern("gram dna -o 64.npy")
    assert np.load("32.npy").dtype == np.float32
    assert_allclose(np.load("32.npy"), np.load("64.npy"), atol=1e-4)


@pytest.mark.parametrize(("train", "test"), [("proteins", fasta(["GATTACA"])), ("series", "0,9,8")])
def test_every_choice_comes_from_the_reference(convkern, train, test):
    Path("test").write_text(test)
    convkern(f"gram {train} -o train.npz")
    convkern(f"gram test --against {train} -o test.npz")
    trained, tested = ck.read_gram("train.npz"), ck.read_gram("test.npz")
    assert (tested.matrix.shape, tested.column_ids) == ((1, 4), trained.row_ids)
    for key in ("kernel", "parameters", "width"):
        assert tested.meta[key] == trained.meta[key]


@pytest.mark.parametrize("source", ITEMS)
def test_standard_input_and_output(convkern, source):
    convkern(f"gram {source} -o out.tsv")
    result = convkern("gram - -o -", input=gzip.compress(Path(source).read_bytes()))
    assert result.stdout == Path("out.tsv").read_text()


@pytest.mark.parametrize(
    ("text", "alphabet"),
    [
        ("acgu\nacgg\n", "dna"),
        ("ACGTACRY-\nACGTWACG\n", "dna"),
        (">a\nmku*\n>b\nmk-v\n", "protein"),
        ("mkvlaagiwqe" * 9 + "\n" + "mkvlsagiwqd" * 9, "protein"),
        ("about\nyour\nbook\n" * 20, "text"),
        ("ONE WORD\nTWO WORDS\n", "text"),
        ("AB-123\nAB-124\n", "text"),
    ],
)
def test_the_alphabet_is_recognised(convkern, text, alphabet):
    assert f"--alphabet {alphabet} " in convkern("gram - -o -", input=text).stderr


def test_a_single_item_needs_no_width(convkern):
    assert convkern("gram - -o -", input=">a\nMKV\n").stdout.endswith("a\t1.0\n")


def test_libsvm_numbers_a_test_file_like_its_training_file(convkern):
    Path("test").write_text(">t1\nACGT\n>t2\nACGG\n")
    Path("labels").write_text("s0\tcat\ns1\tdog\ns2\tcat\ns3\tdog\nt1\tdog\nt2\tant\n")
    result = convkern("gram dna --labels labels -o train.libsvm")
    convkern("gram test --against dna --labels labels -o test.libsvm")
    convkern("gram series -o own.libsvm")
    convkern("gram dna -o train.npy")
    train, test, own = (
        np.array([line.split() for line in Path(f"{name}.libsvm").read_text().splitlines()])
        for name in ("train", "test", "own")
    )
    assert "1 = cat, 2 = dog" in result.stderr
    assert ["".join(rows[:, 0]) for rows in (train, test, own)] == ["1212", "23", "0101"]
    assert list(train[:, 1]) == ["0:1", "0:2", "0:3", "0:4"]
    assert_array_equal(
        np.strings.partition(train[:, 2:], ":")[2].astype(float), np.load("train.npy")
    )


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("dna -p bta=1", 1, "no parameter 'bta'; its parameters are alphabet, beta, gap_open"),
        ("dna --kernel pair-hmm -p gamma=1", 1, "gamma must be >= 0 and < 1"),
        ("dna -p beta=0,5", 1, "beta must be a number, not '0,5'"),
        ("dna -p gamma", 2, "NAME=VALUE"),
        ("dna -p joint=[1,", 2, "not valid JSON"),
        ("dna --width 0", 2, "positive number"),
        ("dna --width 2 --values log", 2, "--width is only for --values normalized"),
        ("dna --labels dna", 2, "--labels is only for a .libsvm output"),
        ("dna -o out.xlsx", 2, "must end in one of"),
        ("dna -o out.libsvm", 2, "needs --labels"),
        ("dna --kernel global-alignment", 1, "takes series, but the input is read as sequences"),
        ("dna --against series", 1, "dna holds sequences, but series holds series"),
        ("series --alphabet dna", 2, "an alphabet is for sequences"),
        ("proteins --alphabet dna", 1, "(id 's0') has 'L' at position 3"),
        ("proteins --values raw -p beta=90", 1, "use --values log, or --values normalized"),
        ("missing", 1, "missing: No such file"),
        (". ", 1, "Is a directory"),
        ("-", 1, "no median width"),
        ("- --against -", 2, "only one of the two"),
        ("out.tsv", 1, "is also an input"),
    ],
)
def test_errors_leave_the_output_as_it_was(convkern, line, status, message):
    Path("out.tsv").write_text("old")
    before = sorted(os.listdir())
    result = convkern(f"gram -o out.tsv {line}", input="ACGT\n" * 5, status=status)
    assert message in result.stderr.splitlines()[-1]
    assert (Path("out.tsv").read_text(), sorted(os.listdir())) == ("old", before)


@pytest.mark.parametrize("output", ["no/out.npz", "no/out.zarr", "dna/out.npz", "folder.npz"])
def test_an_unwritable_output_is_found_before_the_input_is_read(convkern, output):
    Path("folder.npz").mkdir()
    assert convkern(f"gram missing -o {output}", status=1).stderr.startswith(f"Error: {output}: ")


def test_a_warning_is_one_line_even_when_quiet(convkern):
    lines = convkern("gram dna --alphabet protein -o out.npz --quiet").stderr.splitlines()
    assert lines == [
        "Warning: these items look like DNA, but the alphabet is 'protein'; use --alphabet dna"
    ]


def test_a_matrix_beyond_memory_names_the_ways_out(convkern, monkeypatch):
    monkeypatch.setattr("convkern._machine.memory_limit", lambda: 100)
    message = convkern("gram dna -o out.npz", status=1).stderr
    assert all(way in message for way in ("-o OUT.zarr", "convkern nearest", "Nystroem"))
