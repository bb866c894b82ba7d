"""Runs ONNX models in onnxruntime.

Reads a JSON list of {"path", "inputs"}, with the inputs in the graph's order and null for NaN.
Prints, for each, its predictions as CSV text in a JSON list.
"""

import csv
import io
import json
import math
import sys
from typing import Any

import numpy as np
import onnx
import onnxruntime

TYPES = {"tensor(double)": np.float64, "tensor(int64)": np.int64, "tensor(string)": np.object_}


def run(path: str, inputs: list[Any]) -> str:
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    feed: dict[str, Any] = {
        wanted.name: np.array(values, dtype=TYPES[wanted.type])
        for wanted, values in zip(session.get_inputs(), inputs, strict=True)
    }
    prediction, *probabilities = session.run(None, feed)
    text = io.StringIO()
    writer = csv.writer(text)
    for i, first in enumerate(prediction.tolist()):
        row = [first, *(probabilities[0][i].tolist() if probabilities else [])]
        writer.writerow("" if isinstance(x, float) and math.isnan(x) else x for x in row)
    return text.getvalue()


if __name__ == "__main__":
    json.dump([run(job["path"], job["inputs"] or []) for job in json.load(sys.stdin)], sys.stdout)
