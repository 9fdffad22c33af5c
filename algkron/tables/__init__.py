"""Contingency tables and their files."""

from algkron.tables.building import table
from algkron.tables.reading import read_table
from algkron.tables.sparse import Table

__all__ = ["Table", "read_table", "table"]
