"""Write a synthetic table, and the answers of statsmodels and scikit-learn on it."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn import metrics

HERE = Path(__file__).parent
ROWS = 240


def table() -> pd.DataFrame:
    rng = np.random.default_rng(7)
    d = pd.DataFrame({"a": rng.uniform(1, 9, ROWS), "b": rng.normal(500, 40, ROWS)})
    d["town"] = rng.choice(["east", "north", "west"], ROWS)
    d["shift"] = rng.choice(["day", "night"], ROWS)
    d["w"] = rng.uniform(0.5, 3, ROWS)
    d["exposure"] = rng.uniform(-1, 1, ROWS)
    score = 0.3 * (d.a - 5) - 0.01 * (d.b - 500) + 0.7 * (d.town == "west")
    d["price"] = 20 + 4 * score + rng.standard_t(3, ROWS)
    d["sold"] = (rng.logistic(size=ROWS) < score).astype(int)
    d["visits"] = rng.poisson(np.exp(0.5 * score + d.exposure))
    d["grade"] = np.digitize(score + rng.logistic(size=ROWS), [-0.5, 1])
    return d.round(4)


def columns(d: pd.DataFrame, *names: str) -> pd.DataFrame:
    """Builds each named column by hand, so that no formula library's conventions come in."""
    known = {"(intercept)": np.ones(ROWS), "a": d.a, "b": d.b, "log(a)": np.log(d.a), "sqrt(b)": np.sqrt(d.b), "a^2": d.a**2}
    known |= {f"{c}={level}": 1.0 * (d[c] == level) for c in ("town", "shift") for level in set(d[c])}
    return pd.DataFrame({name: np.prod([known[part] for part in name.split(":")], axis=0) for name in names})


def answer(fit: Any, options: dict[str, Any], inflate: float = 1, **statistics: float) -> dict[str, Any]:
    rows = [{"Name": n, "Estimate": fit.params[n], "StdError": fit.bse[n] * inflate} for n in fit.params.index]
    for row in rows if inflate == 1 else []:
        lower, upper = fit.conf_int().loc[row["Name"]]
        row |= {"Statistic": fit.tvalues[row["Name"]], "PValue": fit.pvalues[row["Name"]], "Lower": lower, "Upper": upper}
    return {"Options": options, "Coefficients": rows, "Statistics": statistics}


def least_squares(d: pd.DataFrame, options: dict[str, Any], *names: str) -> dict[str, Any]:
    model = sm.WLS(d.price, columns(d, *names), weights=d.w if "Weights" in options else 1, hasconst=names[0] == "(intercept)")
    if options.get("RobustSE"):
        return answer(model.fit(cov_type="HC1", use_t=True), options)
    fit = model.fit()
    # R, which descent follows, counts the residual variance as a parameter in the AIC.
    statistics = {"AIC": fit.aic + 2, "ResidualSD": np.sqrt(fit.scale), "Deviance": fit.ssr}
    if names[0] == "(intercept)":
        statistics |= {"R2": fit.rsquared, "AdjustedR2": fit.rsquared_adj, "F": fit.fvalue, "FPValue": fit.f_pvalue}
    return answer(fit, options, **statistics)


def glm(d: pd.DataFrame, x: pd.DataFrame, options: dict[str, Any]) -> dict[str, Any]:
    target, family = (d.sold, sm.families.Binomial()) if options["Family"] == "binomial" else (d.visits, sm.families.Poisson())
    weights, offset = d.w if "Weights" in options else None, d.exposure if "Offset" in options else None
    model = sm.GLM(target, x, family, offset=offset, var_weights=weights)
    if options.get("RobustSE"):
        return answer(model.fit(tol=1e-14, cov_type="HC0"), options, np.sqrt(ROWS / (ROWS - x.shape[1])))
    fit = model.fit(tol=1e-14)
    statistics = {"Deviance": fit.deviance, "NullDeviance": fit.null_deviance}
    return answer(fit, options, **statistics, **({} if "Weights" in options else {"AIC": fit.aic}))


def multinomial(d: pd.DataFrame, x: pd.DataFrame, robust: bool) -> dict[str, Any]:
    fit = sm.MNLogit(d.grade, x).fit(tol=1e-14, disp=False, cov_type="HC0" if robust else "nonrobust")
    inflate = np.sqrt(ROWS / (ROWS - fit.params.size)) if robust else 1
    rows = [
        {"Name": n, "Class": str(k + 1), "Estimate": fit.params[k][n], "StdError": fit.bse[k][n] * inflate}
        for k in range(2)
        for n in x
    ]
    options = {"Formula": "grade ~ a + b + town", "Family": "multinomial", "RobustSE": robust}
    return {"Options": options, "Coefficients": rows, "Statistics": {"AIC": fit.aic}}


def scores(d: pd.DataFrame, x: pd.DataFrame) -> dict[str, Any]:
    price, w = sm.OLS(d.price, x).fit().predict(), {"sample_weight": d.w}
    sold = sm.Logit(d.sold, x[["(intercept)", "town=north", "town=west"]]).fit(tol=1e-14, disp=False).predict()
    visits = sm.GLM(d.visits, x, sm.families.Poisson()).fit(tol=1e-14).predict()
    return {
        "gaussian": {
            "RMSE": metrics.root_mean_squared_error(d.price, price, **w),
            "MAE": metrics.mean_absolute_error(d.price, price, **w),
            "R2": metrics.r2_score(d.price, price, **w),
        },
        "binomial": {
            "LogLoss": metrics.log_loss(d.sold, sold, **w),
            "Accuracy": metrics.accuracy_score(d.sold, sold > 0.5, **w),
            "AUC": metrics.roc_auc_score(d.sold, sold, **w),
        },
        "poisson": {"Deviance": metrics.mean_poisson_deviance(d.visits, visits, **w) * d.w.sum()},
    }


def main() -> None:
    d = table()
    d.to_csv(HERE / "data.csv", index=False)
    plain = ("(intercept)", "a", "b", "town=north", "town=west")
    x, price = columns(d, *plain), {"Formula": "price ~ a + b + town"}
    towns = ("town=east", "town=north", "town=west")
    fits = [
        least_squares(d, price, *plain),
        least_squares(d, price | {"Weights": "w"}, *plain),
        least_squares(d, price | {"Weights": "w", "RobustSE": True}, *plain),
        least_squares(d, {"Formula": "price ~ 0 + a + town + shift"}, "a", *towns, "shift=night"),
        least_squares(d, {"Formula": "price ~ log(a) + sqrt(b) + a:town"}, plain[0], "log(a)", "sqrt(b)", *(f"a:{t}" for t in towns)),
        least_squares(
            d,
            {"Formula": "price ~ powers(a, 2) + town*shift + a:shift"},
            *("(intercept)", "a", "a^2", *towns[1:], "shift=night"),
            *("town=north:shift=night", "town=west:shift=night", "a:shift=night"),
        ),
        answer(sm.RLM(d.price, x).fit(tol=1e-14, maxiter=500, conv="coefs"), price | {"Family": "huber"}),
        multinomial(d, x, robust=False),
        multinomial(d, x, robust=True),
    ]
    extras: list[dict[str, Any]] = [{}, {"Weights": "w"}, {"Offset": "exposure"}, {"RobustSE": True}]
    for family, target in ("binomial", "sold"), ("poisson", "visits"):
        fits += [glm(d, x, {"Formula": f"{target} ~ a + b + town", "Family": family} | extra) for extra in extras]
    lines = ",\n".join(json.dumps(fit) for fit in fits)
    (HERE / "answers.json").write_text(f'{{"Fits": [\n{lines}\n],\n"Scores": {json.dumps(scores(d, x))}}}\n')


if __name__ == "__main__":
    main()
