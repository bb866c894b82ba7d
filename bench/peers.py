"""The peers' ways to do each job. Each returns its coefficients, with the intercept first."""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from glum import GeneralizedLinearRegressor
from scipy import sparse, special
from scipy.sparse.linalg import spsolve
from sklearn import linear_model
from workloads import Array

OnArrays = Callable[[Any, Array], Array]
OnFile = Callable[[Path], Array]


def coefficients(model: Any) -> Array:
    return np.column_stack([np.atleast_1d(model.intercept_), np.atleast_2d(model.coef_)])


def scikit(name: str, **settings: Any) -> OnArrays:
    return lambda x, y: coefficients(getattr(linear_model, name)(**settings).fit(x, y))


def normal_equations(x: Array, y: Array, weights: Array | None = None) -> Array:
    weighted = x if weights is None else x * weights[:, None]
    total, y_mean = len(y) if weights is None else weights.sum(), np.average(y, weights=weights)
    mean = weighted.sum(0) / total
    slopes = np.linalg.solve(weighted.T @ x - total * np.outer(mean, mean), weighted.T @ y - total * mean * y_mean)
    return np.append(y_mean - mean @ slopes, slopes)


def residuals(x: Array, y: Array, theta: Array) -> Array:
    return y - x @ theta[1:] - theta[0]


def with_sandwich(x: Array, y: Array) -> Array:
    centred = x - x.mean(0)
    bread = np.linalg.inv(centred.T @ centred)
    slopes = bread @ (centred.T @ y)
    centred *= (y - y.mean() - centred @ slopes)[:, None]
    assert np.all(np.diag(bread @ (centred.T @ centred) @ bread) > 0)
    return np.append(y.mean() - x.mean(0) @ slopes, slopes)


def huber_threshold(errors: Array) -> float:
    return float(1.345 * np.median(np.abs(errors)) / special.ndtri(0.75))


def reweighted(x: Array, y: Array) -> Array:
    """Huber regression as statsmodels and MASS::rlm do it, but by normal equations, which is far quicker."""
    theta, threshold = normal_equations(x, y), np.inf
    while True:
        errors = residuals(x, y, theta)
        threshold, before = huber_threshold(errors), threshold
        if abs(threshold / before - 1) < 1e-7:
            return theta
        theta = normal_equations(x, y, np.minimum(1, threshold / np.abs(errors)))


def steps(size: int | None, epochs: int, rate: float, link: Callable[[Array], Array] = lambda score: score) -> OnArrays:
    """Plain gradient descent, on the rows in their order."""

    def run(x: Array, y: Array) -> Array:
        theta, batch = np.zeros(x.shape[1] + 1), size or len(y)
        for first in [*range(0, len(y), batch)] * epochs:
            rows = x[first : first + batch]
            slope = link(rows @ theta[1:] + theta[0]) - y[first : first + batch]
            theta[0] -= rate * slope.sum() / len(slope)
            theta[1:] -= rate / len(slope) * (slope @ rows)
        return theta

    return run


def read(path: Path, columns: list[str] | None = None) -> pl.DataFrame:
    return (pl.read_parquet(path) if path.suffix == ".parquet" else pl.read_csv(path, columns=columns)).drop_nulls()


def after_polars(fit: OnArrays, columns: list[str] | None = None) -> OnFile:
    def run(path: Path) -> Array:
        frame = read(path, columns)
        return fit(frame.drop("y").to_numpy(), frame["y"].to_numpy())

    return run


def weighted_file(path: Path) -> Array:
    frame = read(path)
    return normal_equations(frame.drop("y", "w").to_numpy(), frame["y"].to_numpy(), frame["w"].to_numpy())


def read_categories(path: Path) -> Any:
    frame = pl.read_csv(path, schema_overrides={name: pl.Categorical for name in pl.read_csv(path, n_rows=1).columns if name[0] == "c"})
    table = frame.to_pandas()
    for name in table.select_dtypes("category"):
        used = table[name].cat.remove_unused_categories()
        table[name] = used.cat.reorder_categories(sorted(used.cat.categories))
    return table


def with_dummies(table: Any) -> tuple[Any, list[str]]:
    """A sparse design whose categories leave out their first level, and the names of its columns."""
    numbers = table.drop(columns="y").select_dtypes("number")
    parts, names = [sparse.csr_matrix(numbers.to_numpy())], list(numbers)
    for name in table.select_dtypes("category"):
        codes = table[name].cat.codes.to_numpy()
        parts.append(sparse.csr_matrix((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))[:, 1:])
        names += [f"{name}={level}" for level in table[name].cat.categories[1:]]
    return sparse.hstack(parts, format="csr"), names


def glum_poisson(path: Path) -> Array:
    table = read_categories(path)
    return coefficients(GeneralizedLinearRegressor(family="poisson", alpha=0, drop_first=True).fit(table.drop(columns="y"), table["y"]))


def sparse_normal_equations(path: Path) -> Array:
    table = read_categories(path)
    x = sparse.hstack([np.ones((len(table), 1)), with_dummies(table)[0]], format="csr")
    return np.asarray(spsolve((x.T @ x).tocsc(), x.T @ table["y"].to_numpy()))


def liblinear(path: Path) -> Array:
    with tempfile.NamedTemporaryFile("r") as model:
        subprocess.run(["liblinear-train", "-q", "-s", "7", "-e", "0.01", "-B", "1", path, model.name], check=True)
        header, weights = model.read().split("\nw\n")
    return np.roll(np.array(weights.split(), float), 1) * (1 if "label 1 -1" in header else -1)


def write_predictions(path: Path, theta: Array, out: Path) -> None:
    pl.DataFrame({"prediction": pl.read_csv(path, columns=range(len(theta) - 1)).to_numpy() @ theta[1:] + theta[0]}).write_csv(out)
