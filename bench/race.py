"""Runs descent and its peers in turn, checks that their answers are equally good, and prints Markdown tables."""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import workloads
from jobs import JOBS, Job
from judge import Judge
from workloads import HOME

DESCENT = str(HOME / "bin" / "descent")
# What holds everyone to AVX2. polars is built for it anyway. OpenBLAS's Haswell kernels crash on a newer CPU's cache size.
AVX2 = {
    "DESCENT_CPU": "avx2",
    "OPENBLAS_CORETYPE": "Haswell",
    "OPENBLAS_L2_SIZE": "512",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}
# A gap this small is the rounding of the objective.
ROUNDING = 1e-10


@dataclass
class Entry:
    name: str
    seconds: float
    megabytes: float
    objective: float


def spawn(*command: str | Path, env: dict[str, str] | None = None) -> tuple[str, float, float]:
    """Returns a process's output, wall time and peak memory. GNU time starts it, so that ours is not counted in."""
    start = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *command], env=os.environ | (env or {}), capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{command} failed: {done.stderr}")
    return done.stdout, seconds, int(done.stderr.split()[-1]) / 1000


def best_of(run: Callable[[], Any], runs: int = 5) -> tuple[float, Any]:
    """Repeats for at most ten seconds."""
    times: list[float] = []
    while len(times) < runs and sum(times) < 10:
        start = time.perf_counter()
        answer = run()
        times.append(time.perf_counter() - start)
    return min(times), answer


def loss_of_predictions(judge: Judge) -> float:
    return float(np.mean((pl.read_csv("predictions.csv")["prediction"].to_numpy() - judge.y) ** 2) / 2)


def fit_command(job: Job, flags: str) -> list[str]:
    target = [] if job.workload.endswith(".svm") else ["--target", "y"]
    return [DESCENT, "fit", str(workloads.get(job.workload)), *target, *flags.split(), "--json", "--out", "model.json"]


def named(result: str) -> dict[str, float]:
    return {c["name"]: c["estimate"] for c in json.loads(result)["coefficients"]}


def run_descent(job: Job, judge: Judge, env: dict[str, str]) -> Entry:
    path = workloads.get(job.workload)
    if isinstance(job.ours, dict):
        output, _, megabytes = spawn(HOME / "bin" / "library", path, json.dumps(job.ours), env=env)
        answer = json.loads(output)
        return Entry("descent", answer["seconds"], megabytes, judge.objective(judge.theta(answer["coefficients"])))
    if job.ours == "predict":
        np.save("theta.npy", judge.theta(named(spawn(*fit_command(job, ""))[0]))[0])
        seconds, (_, _, megabytes) = best_of(lambda: spawn(DESCENT, "predict", "model.json", path, "--out", "predictions.csv", env=env))
        return Entry("descent", seconds, megabytes, loss_of_predictions(judge))
    command = fit_command(job, job.ours)
    seconds, (output, _, megabytes) = best_of(lambda: spawn(*command, env=env))
    return Entry("descent", seconds, megabytes, judge.objective(judge.theta(named(output))))


def be_peer(job: Job, name: str) -> None:
    """Runs in a process of its own, so that its memory can be told apart. Imports and loading arrays are not timed."""
    warnings.simplefilter("ignore")
    path = workloads.get(job.workload)
    arguments: tuple[Any, ...] = workloads.load_arrays(path) if path.is_dir() else (path,)
    if job.ours == "predict":
        arguments = (path, np.load("theta.npy"), Path("predictions.csv"))
    seconds, theta = best_of(lambda: job.peers[name](*arguments))
    print(json.dumps({"seconds": seconds, "theta": None if theta is None else theta.tolist()}))


def run_peer(key: str, name: str, judge: Judge, env: dict[str, str]) -> Entry:
    output, _, megabytes = spawn(sys.executable, __file__, key, "--peer", name, env=env)
    answer = json.loads(output)
    objective = judge.objective(np.array(answer["theta"])) if answer["theta"] else loss_of_predictions(judge)
    return Entry(name, answer["seconds"], megabytes, objective)


def race(key: str, env: dict[str, str], variants: dict[str, dict[str, str]]) -> bool:
    """Prints a job's row, and returns whether descent's answer was as good as the peer's."""
    job = JOBS[key]
    judge = Judge(job)
    ours = run_descent(job, judge, env)
    entries = [run_peer(key, name, judge, env) for name in job.peers]
    best = min(entry.objective for entry in [ours, *entries])
    rivals = [entry for entry in entries if not entry.name.startswith("(")]
    close = [entry for entry in rivals if entry.objective / best - 1 <= job.tolerance]
    peer = min(close or rivals, key=lambda entry: entry.seconds)
    our_gap, their_gap = ours.objective / best - 1, peer.objective / best - 1
    fair = our_gap <= min(max(their_gap, ROUNDING), job.tolerance)
    ratio = peer.seconds / ours.seconds
    cells = [
        job.title,
        f"{peer.name} {peer.seconds:.3g}",
        f"{ours.seconds:.3g}",
        f"**{ratio:.1f}×**" if fair else "WORSE ANSWER",
        f"{job.target:g}×" + ("" if ratio >= job.target else ", missed"),
        f"{peer.megabytes:.0f} / {ours.megabytes:.0f}",
        f"{their_gap:.0e} / {our_gap:.0e}".replace("0e+00", "0"),
        *(f"{run_descent(job, judge, env | extra).seconds:.3g}" for extra in variants.values()),
    ]
    print("|", " | ".join(cells), "|", flush=True)
    return fair


def growth() -> bool:
    """Prints how time and memory grow with the rows, and returns whether spilling to disk changed no bit."""
    print("| Job | descent, s | Peak MB |\n|---|--:|--:|")
    answers = []
    for title, workload, flags in [
        ("Least squares, 1M × 20", "plain.csv", ""),
        ("… 10M rows", "plain-10.csv", ""),
        ("Logistic, 1M × 50, `--memory 256MB`", "logit.csv", "--family binomial --memory 256MB"),
        ("… 10M rows (5 GB), `--memory 256MB`", "logit-10.csv", "--family binomial --memory 256MB"),
        ("… 10M rows, in memory", "logit-10.csv", "--family binomial"),
    ]:
        command = fit_command(Job(title, workload, 1, {}), flags)
        runs = [spawn(*command) for _ in range(3)]
        answers.append(named(runs[0][0]))
        print(f"| {title} | {min(run[1] for run in runs):.3g} | {max(run[2] for run in runs):.0f} |", flush=True)
    return answers[-1] == answers[-2]


def describe() -> str:
    packages = ", ".join(f"{name} {version(name)}" for name in ["numpy", "scipy", "polars", "scikit-learn", "glum"])
    go = subprocess.run(["go", "env", "GOVERSION"], capture_output=True, text=True, check=True).stdout.strip()
    return f"{os.cpu_count()} cores, {platform.machine()}; {go}; Python {platform.python_version()}, {packages}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__, epilog="jobs: " + " ".join(JOBS))
    parser.add_argument("jobs", nargs="*", default=["headline"], help="jobs, or the groups headline (the default), shapes and growth")
    parser.add_argument("--avx2", action="store_true", help="hold descent and the peers to AVX2")
    parser.add_argument("--variants", action="store_true", help="also time descent on one thread, and in plain Go")
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        be_peer(JOBS[options.jobs[0]], options.peer)
        return 0
    if unknown := set(options.jobs) - {*JOBS, "headline", "shapes", "growth"}:
        parser.error(f"unknown job {unknown.pop()}")
    keys = [key for key, job in JOBS.items() if {key, job.group} & set(options.jobs)]
    variants = {"One thread, s": {"GOMAXPROCS": "1"}, "Plain Go, s": {"DESCENT_CPU": "go"}} if options.variants else {}
    heads = ["Job", "Fastest peer, s", "descent, s", "Ratio", "Target", "Peak MB, peer / descent", "Gap, peer / descent", *variants]
    print(describe() + "\n")
    if keys:
        print("|", " | ".join(heads), "|\n|---|---|" + "--:|" * (len(heads) - 2))
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        fair = [race(key, AVX2 if options.avx2 else {}, variants) for key in keys]
        if "growth" in options.jobs:
            fair.append(growth())
    return 0 if all(fair) else 1


if __name__ == "__main__":
    sys.exit(main())
