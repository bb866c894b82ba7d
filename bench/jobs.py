"""The jobs: what descent is asked, who it races, and what it should beat them by."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import peers
from peers import after_polars, normal_equations, scikit, steps
from scipy.special import expit


@dataclass
class Job:
    title: str
    workload: str
    target: float
    peers: dict[str, Any]
    # The command's flags for a file, or the library's options for arrays.
    ours: str | dict[str, Any] = ""
    family: str = "gaussian"
    l2: float = 0
    columns: list[str] | None = None
    # A peer counts only if its objective is within this share of the best.
    tolerance: float = 1e-6
    group: str = "headline"


NUMPY = {"polars + NumPy": after_polars(normal_equations)}
NEWTON = scikit("LogisticRegression", C=np.inf, solver="newton-cholesky", tol=1e-6)
OPTIMUM = {"(optimum)": normal_equations}
DOCUMENTS_L2 = 1 / 300_000


def fixed_steps(solver: str, rate: float, epochs: int, **more: Any) -> dict[str, Any]:
    return {"Solver": solver, "Rate": rate, "MaxIter": epochs, "Tol": -1, "NoStandardize": True} | more


def softmax(solver: str, tol: float) -> Any:
    return scikit("LogisticRegression", C=1 / (60_000 * 1e-3), solver=solver, tol=tol, max_iter=5000)


def ridge(solver: str, tol: float = 1e-4) -> Any:
    return scikit("Ridge", alpha=20_000 * 0.01, solver=solver, tol=tol)


HEADLINE = {
    "csv": Job("CSV to least squares, 2M × 20", "ls.csv", 3, NUMPY),
    "csv-batch": Job("The same by `--solver batch`", "ls.csv", 2, NUMPY, "--solver batch"),
    "parquet": Job("Parquet to least squares, 2M × 20", "ls.parquet", 1.5, NUMPY),
    "parquet-scikit": Job("The same against scikit-learn", "ls.parquet", 4, {"polars + LinearRegression": after_polars(scikit("LinearRegression"))}),
    "csv-logistic": Job(
        "CSV to logistic, 1M × 50", "logit.csv", 5, {"polars + newton-cholesky": after_polars(NEWTON)}, "--family binomial", "binomial"
    ),
    "csv-poisson": Job("CSV to Poisson, 1M rows, 385 levels", "claims.csv", 6, {"polars + glum": peers.glum_poisson}, "--family poisson", "poisson"),
    "libsvm": Job(
        "LIBSVM to logistic, 300k × 50k",
        "text.svm",
        3,
        {"liblinear-train": peers.liblinear},
        f"--family binomial --no-standardize --l2 {DOCUMENTS_L2} --tol 1e-6",
        "binomial",
        DOCUMENTS_L2,
    ),
    "sparse": Job(
        "Sparse logistic, in memory",
        "documents",
        2,
        {
            "liblinear dual": scikit("LogisticRegression", solver="liblinear", dual=True, tol=1e-2),
            "newton-cg": scikit("LogisticRegression", solver="newton-cg", tol=1e-7),
        },
        {"Family": "binomial", "NoStandardize": True, "L2": DOCUMENTS_L2, "Tol": 1e-6},
        "binomial",
        DOCUMENTS_L2,
    ),
    "ols": Job("Least squares, 1M × 100 in memory", "gaussian-100", 4, {"NumPy": normal_equations}, {}),
    "logistic": Job("Logistic, 1M × 50 in memory", "binomial-50", 10, {"newton-cholesky": NEWTON}, {"Family": "binomial"}, "binomial"),
    "batch": Job("100 batch steps, squared loss, 1M × 50", "standard-50", 100, {"NumPy": steps(None, 100, 0.3)}, fixed_steps("batch", 0.3, 100)),
    "batch-logistic": Job(
        "100 batch steps, log loss, 1M × 50",
        "standard-binomial-50",
        5,
        {"NumPy": steps(None, 100, 1, expit)},
        fixed_steps("batch", 1, 100, Family="binomial"),
        "binomial",
    ),
    "sgd": Job(
        "5 shuffled SGD epochs, 1M × 50",
        "standard-50",
        8,
        {"SGDRegressor": scikit("SGDRegressor", penalty=None, max_iter=5, tol=None)} | OPTIMUM,
        fixed_steps("sgd", 0, 5),
        tolerance=1,
    ),
    **{
        f"minibatch-{size}": Job(
            f"A shuffled epoch in batches of {size}, 1M × 50",
            "standard-50",
            target,
            {"NumPy, unshuffled": steps(size, 1, rate)} | OPTIMUM,
            fixed_steps("minibatch", 0, 1, BatchSize=size),
            tolerance=1,
        )
        for size, rate, target in [(32, 0.01, 8), (256, 0.03, 2)]
    },
    # The two choose their penalties on different grids and folds, so the fits are compared by their loss alone.
    "lasso": Job(
        "Lasso, 100 penalties × 5 folds, 200k × 200", "standard-200", 20, {"LassoCV": scikit("LassoCV", cv=5)}, {"AutoL1": True}, tolerance=1e-3
    ),
    "predict": Job("CSV to predictions as CSV, 2M × 20", "ls.csv", 2, {"polars + NumPy": peers.write_predictions}, "predict"),
    "softmax": Job(
        "Softmax, 60k × 784, 10 classes, ridge",
        "pictures",
        3,
        {f"{solver} {tol:g}": softmax(solver, tol) for solver, tol in [("lbfgs", 1e-5), ("newton-cg", 1e-4), ("newton-cg", 1e-5)]},
        {"Family": "multinomial", "L2": 1e-3, "Tol": 1e-5},
        "multinomial",
        1e-3,
    ),
    "wide": Job(
        "Least squares, 20k × 5,000, ridge",
        "standard-5000",
        2,
        {"cholesky": ridge("cholesky"), "lsqr": ridge("lsqr", 1e-5), "sparse_cg": ridge("sparse_cg")},
        {"L2": 0.01, "Tol": 1.5e-6},
        l2=0.01,
    ),
}

THREE = ["x0", "x99", "x198", "y"]
SHAPES = {
    "tiny": Job("100 rows", "tiny.csv", 1, NUMPY),
    **{f"csv-{n}": Job(f"CSV, {rows} × {n}", f"{n}.csv", 1, NUMPY) for n, rows in [(1, "5M"), (3, "4M"), (7, "2M"), (1000, "20k")]},
    **{
        f"memory-{n}": Job(f"In memory, {rows} × {n}", f"gaussian-{n}", 1, {"NumPy": normal_equations}, {})
        for n, rows in [(1, "5M"), (7, "5M"), (1000, "20k")]
    },
    "logistic-3": Job("Logistic in memory, 2M × 3", "binomial-3", 1, {"newton-cholesky": NEWTON}, {"Family": "binomial"}, "binomial"),
    "plain": Job("CSV, 1M × 20, 7 digits", "plain.csv", 1, NUMPY),
    "digits": Job("… with 17 digits", "digits.csv", 1, NUMPY),
    "exponents": Job("… with exponents", "exponents.csv", 1, NUMPY),
    "integers": Job("… integers only", "integers.csv", 1, NUMPY),
    "quoted": Job("… every field quoted", "quoted.csv", 1, NUMPY),
    "gaps": Job("… 10% of cells missing", "gaps.csv", 1, NUMPY),
    "weights": Job("… with weights", "weights.csv", 1, {"polars + NumPy": peers.weighted_file}, "--weights w"),
    "gzip": Job("… gzip", "plain.csv.gz", 1, NUMPY),
    "huber": Job("… Huber", "outliers.csv", 1, {"polars + NumPy": after_polars(peers.reweighted)}, "--family huber", "huber"),
    "robust": Job("… robust errors", "plain.csv", 1, {"polars + NumPy": after_polars(peers.with_sandwich)}, "--se robust"),
    "report": Job("… with `--report` (the peer draws nothing)", "plain.csv", 1, NUMPY, "--report report.html"),
    "columns": Job(
        "3 used columns of 200", "200.csv", 1, {"polars + NumPy": after_polars(normal_equations, THREE)}, "--features x0,x99,x198", columns=THREE
    ),
    "levels": Job("A category of 10,000 levels, 1M rows", "levels.csv", 1, {"polars + SciPy": peers.sparse_normal_equations}),
}
for shape in SHAPES.values():
    shape.group = "shapes"

JOBS = HEADLINE | SHAPES
