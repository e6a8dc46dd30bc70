"""The benchmarks' data: public sets from a folder, or else generated ones of the same shape."""

from pathlib import Path

import numpy as np

import convkern as ck

RESIDUES = "ARNDCQEGHILKMFPSTWYV"
# Items, shortest and longest length, channels.
SERIES = {
    "GunPoint": (200, 150, 150, 1),
    "OSULeaf": (442, 427, 427, 1),
    "JapaneseVowels": (640, 7, 26, 12),
}


def random_strings(letters: str, lengths: np.ndarray, seed: int = 0) -> list[str]:
    """Return distinct uniformly random strings, one for each length."""
    rng = np.random.default_rng(seed)
    codes = np.frombuffer(letters.encode(), dtype=np.uint8)
    strings = [rng.choice(codes, length).tobytes().decode() for length in lengths]
    return list(dict.fromkeys(strings))


def relatives(ancestor: str, count: int, rate: float) -> list[str]:
    """Return copies of a DNA string with substitutions at `rate`, and a tenth as many deletions."""
    rng = np.random.default_rng(0)
    copies = []
    for _ in range(count):
        letters = np.array(list(ancestor))
        changed = rng.random(len(letters)) < rate
        letters[changed] = rng.choice(list("ACGT"), changed.sum())
        copies.append("".join(letters[rng.random(len(letters)) > rate / 10]))
    return copies


def scop(data: Path | None) -> list[str]:
    """Return the 3,534 distinct domains of SCOP 1.53."""
    if data:
        return list(dict.fromkeys(ck.read_sequences(data / "scop153" / "domains.fasta")))
    lengths = np.random.default_rng(0).lognormal(4.97, 0.65, 3534).clip(20, 994).astype(int)
    return random_strings(RESIDUES, lengths)


def rrna(data: Path | None, count: int) -> list[str]:
    """Return distinct 16S genes, spread evenly over the collection."""
    if data:
        genes = list(dict.fromkeys(ck.read_sequences(data / "rrna16s" / "gold.fasta.gz")))
        return genes[:: len(genes) // count][:count]
    return relatives(random_strings("ACGT", np.array([1520]))[0], count, 0.17)


def peptides(count: int) -> list[str]:
    """Return distinct random peptides of 8 to 20 residues."""
    return random_strings(RESIDUES, np.random.default_rng(0).integers(8, 21, count + 100))[:count]


def mitochondria(data: Path | None) -> list[str]:
    """Return the human and the orangutan mitochondrial genome."""
    if data:
        return [ck.read_sequences(data / "long" / f"MT-{n}.fa.gz")[0] for n in ("human", "orang")]
    return relatives(random_strings("ACGT", np.array([16_700]))[0], 2, 0.1)


def titin(data: Path | None) -> str:
    """Return titin, of 34,350 residues."""
    if data:
        return ck.read_sequences(data / "long" / "titin.fasta")[0]
    return random_strings(RESIDUES, np.array([34_350]))[0]


def walks(lengths: np.ndarray, channels: int = 1) -> list[np.ndarray]:
    """Return standardised random walks."""
    rng = np.random.default_rng(0)
    paths = [rng.normal(size=(length, channels)).cumsum(axis=0) for length in lengths]
    return [(path - path.mean(axis=0)) / path.std(axis=0) for path in paths]


def series(data: Path | None, name: str) -> list[np.ndarray]:
    """Return the distinct training and test series of one of `SERIES`, as (length, channels)."""
    count, shortest, longest, channels = SERIES[name]
    if not data:
        return walks(np.random.default_rng(0).integers(shortest, longest + 1, count), channels)
    files = [ck.read_series(data / "series" / f"{name}_{part}.ts") for part in ("TRAIN", "TEST")]
    return list({x.tobytes(): x.reshape(len(x), -1) for file in files for x in file}.values())
