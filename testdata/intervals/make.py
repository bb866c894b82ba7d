"""Writes a synthetic table, and the intervals that statsmodels gives for its first rows."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

HERE = Path(__file__).parent
ROWS, PREDICTED = 80, 6


def table() -> pd.DataFrame:
    random = np.random.default_rng(7)
    x, g = random.normal(20, 2, ROWS), random.integers(0, 3, ROWS)
    o, score = random.uniform(-0.5, 0.5, ROWS), 0.3 * (x - 20) + 0.4 * g
    columns = {
        "x": x,
        "g": np.array(["p", "q", "r"])[g],
        "w": random.uniform(0.5, 3, ROWS),
        "o": o,
        "y": score + random.normal(0, 1 + g),
        "count": random.poisson(np.exp(score + o)),
        "flag": random.binomial(1, 1 / (1 + np.exp(-score))),
    }
    return pd.DataFrame(columns).round(3)


def case(options: dict[str, Any], frame: pd.DataFrame, bounds: str) -> dict[str, Any]:
    return {
        "Options": options,
        "Interval": "prediction" if bounds == "obs" else "confidence",
        "Values": frame["mean"].tolist(),
        "Lower": frame[f"{bounds}_ci_lower"].tolist(),
        "Upper": frame[f"{bounds}_ci_upper"].tolist(),
    }


def main() -> None:
    data = table()
    new, cases = data.head(PREDICTED), []
    weighted = smf.wls("y ~ x + g", data, weights=data.w)
    linear: list[tuple[dict[str, Any], Any]] = [
        ({"Formula": "y ~ x + g"}, smf.ols("y ~ x + g", data).fit()),
        ({"Formula": "y ~ x + g + x:g"}, smf.ols("y ~ x * g", data).fit()),
        ({"Formula": "y ~ x + g", "NoIntercept": True}, smf.ols("y ~ 0 + x + g", data).fit()),
        ({"Formula": "y ~ 1"}, smf.ols("y ~ 1", data).fit()),
        ({"Formula": "y ~ x + g", "Weights": "w"}, weighted.fit()),
        ({"Formula": "y ~ x + g", "Weights": "w", "RobustSE": True}, weighted.fit(cov_type="HC1", use_t=True)),
        ({"Formula": "y ~ log(x) + g", "RobustSE": True}, smf.ols("y ~ np.log(x) + g", data).fit(cov_type="HC1", use_t=True)),
    ]
    for options, fit in linear:
        frame = fit.get_prediction(new, weights=1.0).summary_frame(alpha=0.1)
        cases += [case(options, frame, bounds) for bounds in ("mean", "obs")]

    binomial = smf.glm("flag ~ x + g", data, family=sm.families.Binomial()).fit(tol=1e-14)
    frame = binomial.get_prediction(new).summary_frame(alpha=0.1)
    cases.append(case({"Formula": "flag ~ x + g", "Family": "binomial"}, frame, "mean"))
    poisson = smf.glm("count ~ x + g", data, family=sm.families.Poisson(), offset=data.o).fit(tol=1e-14)
    frame = poisson.get_prediction(new, offset=new.o).summary_frame(alpha=0.1)
    cases.append(case({"Formula": "count ~ x + g", "Family": "poisson", "Offset": "o"}, frame, "mean"))

    data.to_csv(HERE / "data.csv", index=False)
    (HERE / "answers.json").write_text("[\n" + ",\n".join(json.dumps(c) for c in cases) + "\n]\n")


if __name__ == "__main__":
    main()
