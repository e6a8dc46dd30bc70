import pytest

import convkern as ck


@pytest.mark.parametrize(
    "text",
    [
        "a;1\tE. coli, K-12\nb\t2\n",
        "\ufeffMy labels\r\nid\tlabel\tnote\r\n\r\nb\t2\tx\r\nz\t3\r\na;1\tE. coli, K-12\r\n",
        '"b","2"\n"a;1","E. coli, K-12"\n',
        'b;2\n"a;1";E. coli, K-12\nb;2\n',
        "b   2\na;1 E. coli, K-12\n",
    ],
)
def test_files_as_people_save_them(saved, text):
    assert ck.read_labels(saved(text), ["a;1", "b"]) == ["E. coli, K-12", "2"]


def test_repeated_ids_are_told_apart_only_by_their_order(saved):
    path = saved("a\t1\nb\t2\na\t3\n")
    assert ck.read_labels(path, ["a", "b", "a"]) == ["1", "2", "3"]
    with pytest.raises(ValueError, match="line 3: 'a' has two labels"):
        ck.read_labels(path, ["b", "a"])


def test_a_missing_label_is_named(saved):
    with pytest.raises(ValueError, match="no label for 2 of the 3 ids, such as 'b'"):
        ck.read_labels(saved("a\t1\nb\t\n"), ["a", "b", "c"])
