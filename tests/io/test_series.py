import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import convkern as ck

TABLE = "1\t0.5\t-1.25\t3\n2\t4\t0.001\n"
TS = "# A note\n@problemName Two\n@classLabel true 1 2\n@data\n0.5,-1.25,3:1\n4,0.001:2\n"
SAME_SERIES = {
    "tabs": TABLE,
    "commas": TABLE.replace("\t", ","),
    "commas and spaces": TABLE.replace("\t", ", "),
    "semicolons": TABLE.replace("\t", ";"),
    "decimal commas": TABLE.replace("\t", ";").replace(".", ","),
    "quoted decimal commas": '"1","0,5","-1,25","3"\n"2","4","0,001",""\n',
    "spaces": "  1.0000000e+00   5e-1  -1.25  3\n  2.0000000e+00   4  1e-3\n",
    "Windows": "\ufeff" + TABLE.replace("\n", "\r\n") + "\t\t\t\r\n",
    "NaN padding": TABLE[:-1] + "\tNaN\n",
    "empty padding": TABLE[:-1] + "\t\n",
    "typeset minus": TABLE.replace("-", "−"),
    "title": "Gestures; trial one\n\n" + TABLE.replace("\t", ","),
    "headings": "class\tt1\tt2\tt3\n" + TABLE,
    "numbered headings": "label\t0\t1\t2\n" + TABLE,
    "headings of joined files": "".join(f"y\ta\tb\tc\n{row}\n" for row in TABLE.splitlines()),
    "pandas, label last": ",0,1,2,label\n0,0.5,-1.25,3,1\n1,4,0.001,,2\n",
    "gzip": gzip.compress(TABLE.encode()),
    "ts": TS,
    "ts from Windows": "\ufeff" + TS.upper().replace("\n", "\r\n\r\n"),
    "ts padded": TS.replace("0.001", "0.001,?"),
    "ts with targets": TS.replace("@classLabel true 1 2", "@targetLabel true"),
}


@pytest.mark.parametrize("read", [ck.read_series, ck.read_items])
@pytest.mark.parametrize("form", SAME_SERIES)
def test_files_as_people_save_them(saved, form, read):
    X = read(saved(SAME_SERIES[form]))
    assert [x.tolist() for x in X] == [[0.5, -1.25, 3], [4, 0.001]]
    assert X.labels == ["1", "2"]


def test_channels_are_columns(saved):
    X = ck.read_series(saved("@dimensions 2\n@classLabel false\n@data\n1,2,3:4,5,6\n7:8\n"))
    assert [x.tolist() for x in X] == [[[1, 4], [2, 5], [3, 6]], [[7, 8]]]
    assert X.labels is None


def test_a_gap_inside_a_series_is_not_closed(saved):
    X = ck.read_series(saved("a,1,,2\n"))
    with pytest.raises(ValueError, match=r"item 0 .* NaN at position 1"):
        ck.GlobalAlignment().gram(X)


def test_npy(tmp_path):
    array = np.arange(12.0).reshape(2, 3, 2)
    array[1, 2] = np.nan
    np.save(tmp_path / "x.npy", np.asfortranarray(array.astype(">f4")))
    X = ck.read_items(tmp_path / "x.npy")
    assert [x.tolist() for x in X] == [array[0].tolist(), array[1, :2].tolist()]
    assert X.labels is None


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[1], [2, 3]], dtype=object), "not a whole .npy file of numbers"),
        (np.array([["a"]]), "not real numbers"),
        (np.zeros(3), r"shape \(3,\)"),
    ],
)
def test_other_arrays_are_refused(tmp_path, array, message):
    np.save(tmp_path / "x.npy", array)
    with pytest.raises(ValueError, match=message):
        ck.read_series(tmp_path / "x.npy")


def test_a_row_of_totals_is_pointed_out(saved):
    with pytest.warns(UserWarning, match="the row 'Total' is read as data"):
        ck.read_series(saved(TABLE + "Total\t4.5\t-1.249\t3\n"))


def test_a_table_without_labels_is_pointed_out(saved):
    with pytest.warns(UserWarning, match="first column is read as labels"):
        ck.read_series(saved("0.1,2.5\n0.7,3.5\n0.4,1.5\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (">a\nACGT\n", "holds no series"),
        (TABLE + "3\t1\tx\n", "line 3: 'x' is not a plain number"),
        (TABLE + "3\t1_0\n", "line 3: '1_0' is not a plain number"),
        (TABLE + "Total\n", "line 3: a row needs a label and numbers"),
        ("1\t1,234\t5\n", "line 1: the comma in '1,234' may mark decimals or thousands"),
        ("1;1.234;0,5\n", "may mark decimals or thousands"),
        ("0,1,2,3,4,5,6,7,8,9\n1,.5,.2,3,4,5,6,7,8,9\n", "line 1: .* may number the columns"),
        (TS[:-3], "line 6: the ':' and label are missing"),
        (TS + "1,2:3\n", "line 7: the label '3' is not in"),
        (TS + "1,2:3,4:1\n", "line 7: there are 2 channels, not 1"),
        ("@data\n1,2:3\n", "line 2: the channels' lengths differ"),
        ("@equalLength true\n@seriesLength 3\n@data\n1,2\n", "2 points, but @seriesLength is 3"),
        ("@timeStamps true\n@data\n(0,1)\n", "time stamps"),
        ("@relation x\n@attribute a numeric\n@data\n1\n", "ARFF"),
    ],
)
def test_what_cannot_be_read_for_certain_is_refused(saved, content, message):
    with pytest.raises(ValueError, match=message):
        ck.read_series(saved(content))


@pytest.mark.parametrize(
    ("name", "counts", "lengths", "channels", "classes"),
    [  # As the UCR and UEA archives list them.
        ("GunPoint", (50, 150), (150, 150), (), 2),
        ("OSULeaf", (200, 242), (427, 427), (), 6),
        ("JapaneseVowels", (270, 370), (7, 29), (12,), 9),
    ],
)
def test_public_sets(data, name, counts, lengths, channels, classes):
    train, test = (ck.read_items(data / "series" / f"{name}_{p}.ts") for p in ("TRAIN", "TEST"))
    X = train + test
    assert (len(train), len(test)) == counts
    assert (min(map(len, X)), max(map(len, X))) == lengths
    assert {x.shape[1:] for x in X} == {channels}
    assert len(set(X.labels)) == classes


def test_both_forms_of_a_public_set_agree_with_numpy(data):
    expected = np.loadtxt(data / "series" / "GunPoint_TRAIN.tsv")
    for suffix in ("ts", "tsv"):
        X = ck.read_series(data / "series" / f"GunPoint_TRAIN.{suffix}")
        assert_array_equal(np.column_stack([np.array(X.labels, float), X]), expected)
