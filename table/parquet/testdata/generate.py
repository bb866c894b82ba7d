"""Write the synthetic fixtures beside this file. Needs pyarrow."""
# mypy: disable-error-code="import-untyped, import-not-found"

from datetime import date, datetime, time, timezone
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

MOMENTS = [
    datetime(2021, 3, 4, 6, 0, 0, tzinfo=timezone.utc),
    None,
    datetime(1969, 12, 31, 23, 59, 59, 500000, tzinfo=timezone.utc),
]
WIDE = Decimal("-123456789012345678901234567890.123456789")

TABLE = pa.table(
    {
        "double": [1.5, None, -1e300],
        "float": pa.array([0.1, None, -999.9], pa.float32()),
        "half": pa.array([-65504.0, None, 2.0**-24]).cast(pa.float16()),
        "int8": pa.array([-128, None, 127], pa.int8()),
        "int64": [2**53 + 1, None, -999],
        "uint32": pa.array([2**32 - 1, None, 0], pa.uint32()),
        "uint64": pa.array([2**64 - 1, None, 0], pa.uint64()),
        "bool": [True, None, False],
        "list": [[1], None, []],
        "struct": [{"a": 1, "b": 2}, None, None],
        "date": [date(2021, 3, 4), None, date(1969, 12, 31)],
        "time": [time(6), None, time(18)],
        "millis": pa.array(MOMENTS, pa.timestamp("ms", "UTC")),
        "nanos": pa.array(MOMENTS, pa.timestamp("ns", "UTC")),
        "decimal": pa.array(
            [Decimal("12.3"), None, Decimal("-0.05")], pa.decimal128(5, 2)
        ),
        "wide": pa.array([WIDE, None, Decimal(1)], pa.decimal256(60, 9)),
        "text": [" cafe\u0301 ", None, "caf\u00e9"],
        "digits": ["1e3", "NA", "many"],
        "bytes": [b"a", None, b"\xff"],
        "fixed": pa.array([b"\x00\xff", None, b"ab"], pa.binary(2)),
        "uuid": pa.array([bytes(range(16)), None, bytes(16)], pa.uuid()),
        "nulls": pa.nulls(3),
        "__index_level_0__": [7, 8, 9],
    }
)


def write(name: str, **options: object) -> None:
    path = Path(__file__).with_name(name)
    pq.write_table(TABLE, path, store_schema=False, write_statistics=False, **options)


write("default.parquet")
write(
    "legacy.parquet",
    use_deprecated_int96_timestamps=True,
    store_decimal_as_integer=True,
    use_dictionary=False,
    compression="none",
)
write(
    "encoded.parquet",
    data_page_version="2.0",
    use_dictionary=False,
    compression="none",
    column_encoding={
        **dict.fromkeys(["double", "float", "half", "decimal"], "BYTE_STREAM_SPLIT"),
        **dict.fromkeys(["int8", "int64", "uint32", "uint64"], "DELTA_BINARY_PACKED"),
        **dict.fromkeys(["text", "wide"], "DELTA_BYTE_ARRAY"),
        "digits": "DELTA_LENGTH_BYTE_ARRAY",
    },
)
