"""Computes the objective of anyone's answer, with none of their code."""

from pathlib import Path
from typing import Any

import numpy as np
import peers
import workloads
from jobs import Job
from scipy import special
from workloads import Array


class Judge:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.weights: Array | None = None
        self.x: Any
        path = workloads.get(job.workload)
        if path.is_dir() or path.suffix == ".svm":
            self.x, self.y = workloads.load_arrays(workloads.get("documents") if path.suffix else path)
            prefix, first = ("x", 1) if isinstance(self.x, np.ndarray) else ("", 1 if path.suffix else 0)
            self.names = [f"{prefix}{first + j}" for j in range(self.x.shape[1])]
        else:
            self.read_table(path)

    def read_table(self, path: Path) -> None:
        frame = peers.read(path, self.job.columns)
        self.y = frame["y"].to_numpy()
        if "c0" in frame:
            self.x, self.names = peers.with_dummies(peers.read_categories(path))
            return
        if "w" in frame:
            self.weights = frame["w"].to_numpy()
        features = frame.drop("y", "w", strict=False)
        self.x, self.names = features.to_numpy(), features.columns

    def theta(self, named: dict[str, float]) -> Array:
        """Puts descent's named coefficients in the peers' order."""
        classes = [f" [{k}]" for k in range(int(self.y.max()) + 1)] if self.job.family == "multinomial" else [""]
        return np.array([[named.get(name + suffix, 0) for name in ["(intercept)", *self.names]] for suffix in classes])

    def objective(self, theta: Array) -> float:
        theta = np.atleast_2d(theta)
        scores, y = self.x @ theta[:, 1:].T + theta[:, 0], self.y
        score = scores[:, 0]
        match self.job.family:
            case "binomial":
                losses = np.logaddexp(0, (1 - 2 * y) * score)
            case "multinomial":
                losses = special.logsumexp(scores, axis=1) - scores[np.arange(len(y)), y.astype(int)]
            case "poisson":
                losses = special.kl_div(y, np.exp(score))
            case "huber":
                losses = special.huber(peers.huber_threshold(y - score), y - score)
            case _:
                losses = (y - score) ** 2 / 2
        return float(np.average(losses, weights=self.weights) + self.job.l2 / 2 * np.sum(theta[:, 1:] ** 2))
