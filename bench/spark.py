"""Times descent against Spark MLlib on one warm cluster, and measures the fixed costs of a run and of a pass.

    url=$(scripts/spark-cluster start)
    "$(scripts/spark-cluster python)" bench/spark.py ./descent DATA_DIR --spark "$url"
    scripts/spark-cluster stop

DATA_DIR holds ls.csv and logit.csv: numeric columns, of which y is the target. Both tools start from the file.
descent is timed as a whole process. MLlib is timed within an open session, is given the schema, and has the better of
its times with and without a cached copy.
"""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark.ml.classification import LogisticRegression
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import LinearRegression
from pyspark.sql import DataFrame, SparkSession

WORKLOADS = {"ls.csv": "gaussian", "logit.csv": "binomial"}
# MLlib stops at its default tolerance, which is far looser than descent's.
LOSS_TOLERANCE = 1e-5


@dataclass
class Timing:
    seconds: float
    result: Any


def timed(run: Callable[[], Any], repeats: int) -> Timing:
    """The median time, after one run to warm up."""
    result, times = run(), []
    for _ in range(repeats):
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return Timing(statistics.median(times), result)


@dataclass
class Bench:
    binary: Path
    url: str
    repeats: int
    spark: SparkSession

    def descent(self, path: Path, *flags: str) -> Timing:
        def run() -> Any:
            command = [str(self.binary), "fit", str(path), "--target", "y", "--json", "--quiet", *flags]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode not in (0, 3):  # 3 is a limit on iterations
                raise SystemExit(done.stderr)
            return json.loads(done.stdout)

        return timed(run, self.repeats)

    def read(self, path: Path) -> DataFrame:
        with path.open(encoding="utf-8") as file:
            names = file.readline().strip().split(",")
        rows = self.spark.read.csv(str(path), header=True, schema=", ".join(f"`{name}` DOUBLE" for name in names))
        assembler = VectorAssembler(inputCols=[name for name in names if name != "y"], outputCol="features")
        return assembler.transform(rows).select("features", "y")

    def mllib(self, path: Path, family: str, cache: bool) -> Timing:
        def run() -> Any:
            rows = self.read(path).cache() if cache else self.read(path)
            if family == "gaussian":
                model: Any = LinearRegression(labelCol="y").fit(rows)
            else:
                model = LogisticRegression(labelCol="y").fit(rows)
            rows.unpersist(blocking=True)
            return model

        return timed(run, self.repeats)

    def compare(self, path: Path, family: str) -> None:
        theirs = min((self.mllib(path, family, cache) for cache in (False, True)), key=lambda t: t.seconds)
        summary = theirs.result.summary
        loss = summary.meanSquaredError / 2 if family == "gaussian" else summary.objectiveHistory[-1]
        ours = self.descent(path, "--family", family, "--spark", self.url)
        if not ours.result["converged"] or not math.isclose(ours.result["loss"], loss, rel_tol=LOSS_TOLERANCE):
            raise SystemExit(f"{path.name}: descent's loss is {ours.result['loss']}, and MLlib's {loss}")
        local = self.descent(path, "--family", family)
        print(
            f"{path.name}: MLlib {theirs.seconds:.2f} s, descent --spark {ours.seconds:.2f} s "
            f"(passes: {ours.result['passes']}), ratio {theirs.seconds / ours.seconds:.1f}; "
            f"without Spark {local.seconds:.2f} s; losses {loss:.9f} and {ours.result['loss']:.9f}"
        )

    def costs(self, path: Path) -> None:
        """Prints the terms of the cost model in docs/spark.md."""
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            # Two files make two tasks, one for each core, with next to nothing to do.
            for name in ("a.csv", "b.csv"):
                Path(folder, name).write_text("x,y\n1,0\n2,1\n3,0\n4,1\n", encoding="utf-8")
            flags = ["--spark", self.url, "--family", "binomial", "--solver", "batch", "--rate", "0.01", "--max-iter"]
            few, many = (self.descent(Path(folder), *flags, steps) for steps in ("1", "21"))
        per_pass = (many.seconds - few.seconds) / (many.result["passes"] - few.result["passes"])
        one_core = self.descent(path, "--threads", "1")
        print(f"S, for each run: {few.seconds - few.result['passes'] * per_pass:.3f} s")
        print(f"F, for each pass: {per_pass:.3f} s")
        print(f"R, on one core: {path.stat().st_size / one_core.seconds / 1e6:.0f} MB/s of {path.name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--spark", required=True, metavar="URL")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    spark = SparkSession.builder.remote(args.spark).getOrCreate()
    try:
        bench = Bench(args.binary.resolve(), args.spark, args.repeats, spark)
        for name, family in WORKLOADS.items():
            bench.compare(args.data.resolve() / name, family)
        bench.costs(args.data.resolve() / "ls.csv")
    finally:
        spark.stop()


if __name__ == "__main__":
    main()
