"""The base of the record's typed rows. Each table's module defines its own, with a model for each JSON column."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict
from sqlalchemy import ColumnElement, Result, Table

# What SQLAlchemy gives for any query. A typed row is made of it before it leaves the function that ran the query.
Rows = Result[*tuple[Any, ...]]


class Row(BaseModel):
    model_config = ConfigDict(frozen=True)

    @classmethod
    def columns_of(cls, table: Table) -> list[ColumnElement[object]]:
        """Only those that this row has, so that a query reads no long JSON in vain."""
        return [column for column in table.c if column.name in cls.model_fields]

    @classmethod
    def all(cls, rows: Rows) -> list[Self]:
        return [cls.model_validate(row._asdict()) for row in rows.all()]

    @classmethod
    def one(cls, rows: Rows) -> Self:
        return cls.model_validate(rows.one()._asdict())

    @classmethod
    def first(cls, rows: Rows) -> Self | None:
        row = rows.first()
        return None if row is None else cls.model_validate(row._asdict())


def to_columns(values: Mapping[str, object]) -> dict[str, object]:
    """The values to store, with each model as its JSON."""
    return {name: _as_json(value) for name, value in values.items()}


def _as_json(value: object) -> object:
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    return value.model_dump(mode="json") if isinstance(value, BaseModel) else value
