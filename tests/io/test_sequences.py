import bz2
import gzip
import lzma
import pickle

import numpy as np
import pytest

import convkern as ck
from convkern.io import _text, sequences

FASTA = ">a first gene\nACGTACGTAC\nGTACGTACGT\n>b\nGGT\n"
FASTQ = "@a first gene\nACGTACGTACGTACGTACGT\n+\n@+>;#IIIIIIIIIIIIIII\n@b\nGGT\n+b\n+II\n"
SAME_RECORDS = {
    "clean": FASTA,
    "byte-order mark": "\ufeff" + FASTA,
    "marks of joined files": "\ufeff" + FASTA.replace(">b", "\ufeff>b"),
    "CRLF": FASTA.replace("\n", "\r\n"),
    "CR": FASTA.replace("\n", "\r"),
    "no last line end": FASTA[:-1],
    "Ctrl-Z": FASTA + "\x1a",
    "blank lines": "\n \n" + FASTA.replace("\n", "\n\n"),
    "padded lines": "  " + FASTA.replace("\n", " \t\n  "),
    "lower case": FASTA.lower(),
    "space after the mark": FASTA.replace(">", "> "),
    "title": "My genes, March\n# exported\n" + FASTA,
    "comment lines": FASTA.replace("AC\n", "AC\n;a note\n#another\n!a third\n"),
    "comment after residues": FASTA.replace("GGT", "GGT ; partial"),
    "pasted from GenBank": ">a first gene\n  61 acgtacgtac gtacgtacgt\n//\n>b\nggt 3\n",
    "FASTQ": FASTQ,
    "FASTQ with a blank last line": FASTQ + "\n",
    "FASTQ with a title": "Run 7 of March\n" + FASTQ,
    "FASTQ from Windows": "\ufeff" + FASTQ.replace("\n", "\r\n"),
    "FASTQ wrapped": FASTQ.replace("ACGT", "acgt\n").replace("III", "\n@II"),
    "gzip": gzip.compress(FASTA.encode()),
    "gzip in members": gzip.compress(FASTA[:20].encode()) + gzip.compress(FASTA[20:].encode()),
    "bzip2": bz2.compress(FASTA.encode()),
    "xz": lzma.compress(FASTQ.encode()),
}


@pytest.mark.parametrize("read", [ck.read_sequences, ck.read_items])
@pytest.mark.parametrize("form", SAME_RECORDS)
def test_files_as_people_save_them(saved, form, read):
    X = read(saved(SAME_RECORDS[form]))
    assert list(X) == ["ACGTACGTACGTACGTACGT", "GGT"]
    assert (X.ids, X.descriptions, X.labels) == (["a", "b"], ["first gene", ""], None)


@pytest.mark.parametrize("text", [">a\n>\nAC-G*\n>a\n", "@a\n\n+\n\n@\nAC-G*\n+\nIIIII\n@a\n\n+\n"])
def test_empty_records_and_repeated_or_missing_ids_are_kept(saved, text):
    X = ck.read_sequences(saved(text))
    assert (list(X), X.ids) == (["", "AC-G*", ""], ["a", "2", "a"])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_come_back_unchanged(saved, tmp_path, encoding):
    X = ck.read_sequences(saved(">Müller protéine\nMKV\n".encode(encoding)))
    ck.write_gram(tmp_path / "out.tsv", [[1]], row_ids=X.ids)
    assert (tmp_path / "out.tsv").read_bytes().splitlines()[1] == "Müller\t1.0".encode(encoding)
    assert X.descriptions[0].encode("utf-8", "surrogateescape") == "protéine".encode(encoding)


def test_plain_lines_keep_case_spaces_and_marks(saved):
    X = ck.read_sequences(saved("Hello, world \r\n\r\n#2 of 3\r\n@home, later"))
    assert (list(X), X.ids) == (["Hello, world", "#2 of 3", "@home, later"], ["1", "2", "3"])


def test_the_format_can_be_given(saved):
    assert list(ck.read_sequences(saved(">a\nb"), format="lines")) == [">a", "b"]
    assert ck.read_sequences(saved("A long title\n" * 9 + FASTA), format="fasta").ids == ["a", "b"]


def test_a_heading_above_plain_lines_is_pointed_out(saved):
    with pytest.warns(UserWarning, match="'sequence' is read as an item"):
        ck.read_sequences(saved("sequence\nMKV\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no sequences"),
        ("ACGT\n>b\nGGT\n", "line 1: 'ACGT' looks like a sequence"),
        ("ACGT\n" * 9 + ">b\nGGT\n", "line 10: this looks like a FASTA header"),
        (">a\nACGT>b\nGGT\n", "line 2: a '>' stands inside"),
        (">a\n40 40 38\n", "line 1: this record holds numbers"),
        (FASTQ[:-2], "line 5: .* 3 letters but 2 qualities"),
        (FASTQ[:-7], "line 5: .* no '\\+' line"),
        (FASTQ + "GGT\n", "line 9: a FASTQ record starts with '@'"),
        ("a\tACGT\nb\tGGT\n", "looks like a table"),
        ("id,sequence\na,ACGT\n", "looks like a table"),
        ("label,t1,t2\n", "looks like a table"),
        ("LOCUS       X55053\nORIGIN\n", "GenBank"),
        ("<!DOCTYPE html>\n", "HTML"),
        (FASTA.encode("utf-16"), "UTF-16; save it as UTF-8"),
        (gzip.compress(FASTA.encode())[:-12], "damaged or cut short"),
        (bz2.compress(FASTA.encode())[:-12], "damaged or cut short"),
    ],
)
def test_what_cannot_be_read_for_certain_is_refused(saved, content, message):
    with pytest.raises(ValueError, match=message):
        ck.read_sequences(saved(content))


def test_limits(saved, monkeypatch):
    monkeypatch.setattr(sequences, "MAX_LENGTH", 19)
    for text in (FASTA, FASTQ, "A" * 20):
        with pytest.raises(ValueError, match="line 1: the sequence is above the limit of 19"):
            ck.read_sequences(saved(text))
    monkeypatch.setattr(_text, "MAX_LINE", 5)
    with pytest.raises(ValueError, match="line 1: the line is above the limit"):
        ck.read_sequences(saved(FASTA))


def test_records_keep_their_columns_together():
    X = ck.Records("uvw", ids="abc", descriptions="def", labels="ghi")
    for part in (X[::2], X[[0, 2]], X[np.array([True, False, True])], X[:1] + X[2:]):
        part = pickle.loads(pickle.dumps(part))
        assert list(map("".join, (part, part.ids, part.descriptions, part.labels))) == [
            "uw",
            "ac",
            "df",
            "gi",
        ]
    assert X[np.int64(-1)] == "w"
    with pytest.raises(ValueError, match="3 items, but 2 ids"):
        ck.Records("uvw", ids="ab")


def test_errors_in_items_name_their_ids(saved):
    with pytest.raises(ValueError, match=r"item 1 \(id 'b'\) has 'L' at position 2"):
        ck.PairHMM("dna").gram(ck.read_sequences(saved(">a\nACGT\n>b\nMKLVAW\n")))


def test_public_files_agree_with_biopython(data):
    SeqIO = pytest.importorskip("Bio.SeqIO")
    paths = sorted((data / "formats").glob("*/*"))
    assert paths
    for path in paths:
        opener = gzip.open if path.suffix in (".gz", ".bgz") else open
        with opener(path, "rt") as file:
            first = file.read(1)
            file.seek(0)
            dialect = {"@": "fastq", "#": "fasta-blast"}.get(first, "fasta-pearson")
            expected = [(r.id, str(r.seq).upper()) for r in SeqIO.parse(file, dialect)]
        X = ck.read_items(path)
        assert list(zip(X.ids, X, strict=True)) == expected, path
