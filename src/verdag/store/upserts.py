"""Inserts that replace the row with the same primary key."""

from sqlalchemy import Table, TextClause, bindparam, text


def upsert(table: Table) -> TextClause:
    """Takes every column. Both databases read this SQL, and unlike SQLAlchemy's own upserts it is compiled once."""
    names = ", ".join(f'"{column.name}"' for column in table.c)
    values = ", ".join(f":{column.name}" for column in table.c)
    key = ", ".join(f'"{column.name}"' for column in table.primary_key)
    changes = ", ".join(f'"{column.name}" = excluded."{column.name}"' for column in table.c if not column.primary_key)
    statement = text(
        f'INSERT INTO "{table.name}" ({names}) VALUES ({values}) ON CONFLICT ({key}) DO UPDATE SET {changes}'
    )
    return statement.bindparams(*(bindparam(column.name, type_=column.type) for column in table.c))
