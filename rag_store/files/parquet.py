"""Records as Arrow tables and Parquet files, typed from their annotations."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import pyarrow as pa
import pyarrow.parquet as pq

from rag_store.files.atomic import replacing
from rag_store.records import Record

R = TypeVar("R", bound=Record)

_SCALARS = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    date: pa.date32(),
    datetime: pa.timestamp("us", "UTC"),
}


def _arrow_type(annotation: Any) -> pa.DataType:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return _arrow_type(next(argument for argument in arguments if argument is not NoneType))
    if origin is Literal:
        return pa.string()
    if origin is list:
        return pa.list_(_arrow_type(arguments[0]))
    return pa.struct(schema_of(annotation)) if issubclass(annotation, Record) else _SCALARS[annotation]


@cache
def schema_of(kind: type[Record]) -> pa.Schema:
    """Return the Arrow schema of a record class."""
    return pa.schema([(name, _arrow_type(field.annotation)) for name, field in kind.model_fields.items()])


def to_arrow(kind: type[R], records: Sequence[R]) -> pa.Table:
    return pa.Table.from_pylist([record.model_dump() for record in records], schema=schema_of(kind))


def write_records(path: Path, kind: type[R], records: Sequence[R]) -> None:
    """Write the records to a Parquet file, atomically."""
    with replacing(path) as scratch:
        pq.write_table(to_arrow(kind, records), scratch, compression="zstd")


def write_columns(path: Path, kind: type[Record], tables: Sequence[pa.Table], **same: str) -> None:
    """Write Arrow tables as records that are too many to make one by one. `same` gives the fields that all share."""
    table = pa.concat_tables(tables)
    for name, value in same.items():
        table = table.append_column(name, pa.repeat(value, len(table)))
    with replacing(path) as scratch:
        pq.write_table(table.select(schema_of(kind).names).cast(schema_of(kind)), scratch, compression="zstd")


def read_records(path: Path, kind: type[R]) -> list[R]:
    return [kind(**row) for row in pq.ParquetFile(path).read().to_pylist()]


def read_all(paths: Sequence[Path], kind: type[Record]) -> pa.RecordBatchReader:
    """Return a reader that streams many Parquet files as one table. A column that an older file lacks is null."""
    import pyarrow.dataset as ds  # it brings in pandas, which most commands can do without

    return ds.dataset([str(path) for path in paths], schema=schema_of(kind), format="parquet").scanner().to_reader()
