"""The Parquet tables that pass between rules."""

import dataclasses
import json
import types
import typing
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from earwitness import files
from earwitness.errors import InputError
from earwitness.rows import About

FORMAT_VERSION = 1

Row = TypeVar("Row")
_SCALARS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def _arrow_type(annotation: Any) -> pa.DataType:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (types.UnionType, typing.Union):
        return _arrow_type(arguments[0])
    if origin is Literal:
        return pa.string()
    if origin is list:
        return pa.list_(_arrow_type(arguments[0]))
    if origin is dict:
        return pa.map_(*map(_arrow_type, arguments))
    if dataclasses.is_dataclass(annotation):
        return pa.struct([(f.name, _arrow_type(f.type)) for f in dataclasses.fields(annotation)])
    return _SCALARS[annotation]


def _adapter(row_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(list[row_type])


def write(path: Path, table: pa.Table, about: About) -> None:
    metadata = {"format_version": str(FORMAT_VERSION), "about": json.dumps(about)}
    with files.replacing(path) as scratch:
        pq.write_table(table.replace_schema_metadata(metadata), scratch, compression="zstd")


def read_about(path: Path) -> About:
    metadata = pq.read_schema(path).metadata or {}
    if metadata.get(b"format_version") != str(FORMAT_VERSION).encode():
        raise InputError(f"{path} is from another version of earwitness. Delete it and run again.")
    about: About = json.loads(metadata[b"about"])
    return about


def read(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    read_about(path)
    return pq.ParquetFile(path).read(columns)


def write_rows(path: Path, row_type: type[Row], rows: Sequence[Row], about: About) -> None:
    schema = pa.schema(list(_arrow_type(row_type)))
    write(path, pa.Table.from_pylist(_adapter(row_type).dump_python(rows), schema), about)


def read_rows(path: Path, row_type: type[Row]) -> list[Row]:
    rows: list[Row] = []
    adapter = _adapter(row_type)
    for batch in read(path).to_batches(max_chunksize=10_000):
        rows += adapter.validate_python(batch.to_pylist(maps_as_pydicts="strict"))
    return rows
