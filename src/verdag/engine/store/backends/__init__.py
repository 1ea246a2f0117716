"""What differs between SQLite and PostgreSQL: how a transaction begins, how long it waits, and how it fails."""
