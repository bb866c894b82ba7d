"""The synthetic workloads. Each is written on first use, and then kept."""

import gzip
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

HOME = Path(os.environ["BENCH_HOME"])
Array = NDArray[np.float64]


def regression(rows: int, features: int, family: str = "gaussian") -> tuple[Array, Array]:
    """Neighbouring features correlate by 0.7. Scales run from 0.01 to 1000, and means lie up to 3 sd from zero."""
    random = np.random.default_rng(1)
    columns = random.standard_normal((features, rows))
    for j in range(1, features):
        columns[j] = 0.7 * columns[j - 1] + np.sqrt(0.51) * columns[j]
    score = (random.standard_normal(features) * 1.5 / np.sqrt(features)) @ columns + 0.3
    if family == "binomial":
        y = 1.0 * (random.random(rows) < 1 / (1 + np.exp(-score)))
    else:
        y = score + (random.standard_t(2, rows) if family == "huber" else random.standard_normal(rows))
    columns += random.uniform(-3, 3, features)[:, None]
    columns *= (10 ** random.uniform(-2, 3, features))[:, None]
    return np.ascontiguousarray(columns.T), y


def standardised(x: Array, y: Array) -> tuple[Array, Array]:
    return (x - x.mean(0)) / x.std(0), y


def pictures(rows: int, pixels: int, classes: int) -> tuple[Array, Array]:
    """Like scanned digits: smooth strokes that vary about one shape for each class, clipped to a grey scale."""
    random = np.random.default_rng(1)
    strokes = np.exp(-(((np.arange(pixels) - random.uniform(0, pixels, (120, 1))) / random.uniform(2, 20, (120, 1))) ** 2))
    y = random.integers(classes, size=rows)
    mix = 0.3 * random.standard_normal((classes, 120))[y] + random.standard_normal((rows, 120))
    return np.clip(mix @ strokes + 0.3 * random.standard_normal((rows, pixels)), 0, 2), y.astype(np.float64)


def table(rows: int, features: int, family: str = "gaussian", digits: int | None = 7) -> pl.DataFrame:
    x, y = regression(rows, features, family)
    whole = pl.from_numpy(x, [f"x{j}" for j in range(features)]).with_columns(y=y)
    return whole.select(pl.all().round_sig_figs(digits)) if digits else whole


def claims(rows: int, levels: tuple[int, ...] = (5, 10, 20, 50, 100, 200)) -> pl.DataFrame:
    """Counts, on five numeric columns and on categories whose levels have Zipf shares."""
    random = np.random.default_rng(1)
    columns: dict[str, Any] = {}
    score = np.full(rows, -1.0)
    for j in range(5):
        x = random.standard_normal(rows)
        columns[f"x{j}"] = 40 + 10 * x
        score += 0.1 * x
    for j, count in enumerate(levels):
        shares = 1 / np.arange(1, count + 1)
        codes = random.choice(count, rows, p=shares / shares.sum())
        columns[f"c{j}"] = pl.Series([f"L{level:03d}" for level in range(count)]).gather(codes)
        score += (0.2 * random.standard_normal(count))[codes]
    return pl.DataFrame(columns | {"y": random.poisson(np.exp(score))}).with_columns(pl.col(pl.Float64).round_sig_figs(7))


def documents(rows: int = 300_000, words: int = 50_000, length: int = 75) -> tuple[Any, Array]:
    """Bags of words with Zipf shares, scaled to length 1, with two labels."""
    random = np.random.default_rng(1)
    shares = 1 / (np.arange(words) + 10.0)
    index = random.choice(words, rows * length, p=shares / shares.sum()).astype(np.int32)
    start = np.arange(rows + 1, dtype=np.int32) * length
    x = sparse.csr_matrix((random.random(rows * length) + 0.2, index, start), (rows, words))
    x.sum_duplicates()
    x = (sparse.diags(1 / np.sqrt(x.multiply(x).sum(1).A1)) @ x).tocsr()
    x.sort_indices()
    x.data = x.data.round(6)
    return x, 1.0 * (random.random(rows) < 1 / (1 + np.exp(-(x @ (4 * random.standard_normal(words))))))


def save_arrays(folder: Path, x: Any, y: Array) -> None:
    folder.mkdir()
    parts = {"start": x.indptr, "index": x.indices, "value": x.data} if sparse.issparse(x) else {"x": x}
    for name, array in (parts | {"y": y}).items():
        array.tofile(folder / name)


def load_arrays(folder: Path) -> tuple[Any, Array]:
    y = np.fromfile(folder / "y")
    if (folder / "x").exists():
        return np.fromfile(folder / "x").reshape(len(y), -1), y
    parts = np.fromfile(folder / "value"), np.fromfile(folder / "index", np.int32), np.fromfile(folder / "start", np.int32)
    return sparse.csr_matrix(parts), y


def write_libsvm(path: Path) -> None:
    x, y = load_arrays(get("documents"))
    dump_svmlight_file(x, 2 * y - 1, str(path), zero_based=False)


def write_gaps(path: Path) -> None:
    random, whole = np.random.default_rng(2), table(1_000_000, 20)
    gaps = [pl.when(pl.Series(random.random(len(whole)) >= 0.1)).then(pl.col(name)) for name in whole.columns[:-1]]
    whole.with_columns(gaps).write_csv(path)


def write_gzip(path: Path) -> None:
    with get("plain.csv").open("rb") as plain, gzip.open(path, "wb", compresslevel=6) as packed:
        shutil.copyfileobj(plain, packed)


def write_repeated(path: Path, name: str, times: int) -> None:
    header, rows = get(name).read_bytes().split(b"\n", 1)
    with path.open("wb") as file:
        file.writelines([header + b"\n", *[rows] * times])


WRITERS: dict[str, Callable[[Path], object]] = {
    "ls.csv": lambda path: table(2_000_000, 20).write_csv(path),
    "ls.parquet": lambda path: table(2_000_000, 20, digits=None).write_parquet(path, compression="snappy"),
    "logit.csv": lambda path: table(1_000_000, 50, "binomial").write_csv(path),
    "claims.csv": lambda path: claims(1_000_000).write_csv(path),
    "text.svm": write_libsvm,
    "documents": lambda path: save_arrays(path, *documents()),
    "gaussian-100": lambda path: save_arrays(path, *regression(1_000_000, 100)),
    "binomial-50": lambda path: save_arrays(path, *regression(1_000_000, 50, "binomial")),
    "standard-50": lambda path: save_arrays(path, *standardised(*regression(1_000_000, 50))),
    "standard-binomial-50": lambda path: save_arrays(path, *standardised(*regression(1_000_000, 50, "binomial"))),
    "standard-200": lambda path: save_arrays(path, *standardised(*regression(200_000, 200))),
    "standard-5000": lambda path: save_arrays(path, *standardised(*regression(20_000, 5000))),
    "pictures": lambda path: save_arrays(path, *standardised(*pictures(60_000, 784, 10))),
    "gaussian-1": lambda path: save_arrays(path, *regression(5_000_000, 1)),
    "gaussian-7": lambda path: save_arrays(path, *regression(5_000_000, 7)),
    "gaussian-1000": lambda path: save_arrays(path, *regression(20_000, 1000)),
    "binomial-3": lambda path: save_arrays(path, *regression(2_000_000, 3, "binomial")),
    "tiny.csv": lambda path: table(100, 5).write_csv(path),
    "1.csv": lambda path: table(5_000_000, 1).write_csv(path),
    "3.csv": lambda path: table(4_000_000, 3).write_csv(path),
    "7.csv": lambda path: table(2_000_000, 7).write_csv(path),
    "1000.csv": lambda path: table(20_000, 1000).write_csv(path),
    "plain.csv": lambda path: table(1_000_000, 20).write_csv(path),
    "digits.csv": lambda path: table(1_000_000, 20, digits=None).write_csv(path),
    "exponents.csv": lambda path: table(1_000_000, 20).write_csv(path, float_scientific=True),
    "integers.csv": lambda path: table(1_000_000, 20).select((pl.all() / pl.all().std() * 300).cast(pl.Int64)).write_csv(path),
    "quoted.csv": lambda path: table(1_000_000, 20).write_csv(path, quote_style="always"),
    "200.csv": lambda path: table(200_000, 199).write_csv(path),
    "gaps.csv": write_gaps,
    "levels.csv": lambda path: claims(1_000_000, (10_000,)).write_csv(path),
    "weights.csv": lambda path: table(1_000_000, 20).with_columns(w=pl.int_range(pl.len()) % 7 + 0.5).write_csv(path),
    "plain.csv.gz": write_gzip,
    "outliers.csv": lambda path: table(1_000_000, 20, "huber").write_csv(path),
    "plain-10.csv": lambda path: write_repeated(path, "plain.csv", 10),
    "logit-10.csv": lambda path: write_repeated(path, "logit.csv", 10),
}


def get(name: str) -> Path:
    path = HOME / "data" / name
    if not path.exists():
        partial = path.with_name(f"partial-{os.getpid()}-{name}")
        WRITERS[name](partial)
        partial.rename(path)
    return path
