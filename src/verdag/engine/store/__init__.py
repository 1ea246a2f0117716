"""All SQL. Each module holds named operations that take an open transaction, `tx`."""
