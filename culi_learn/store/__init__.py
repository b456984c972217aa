"""The SQLite database, its schema and its migrations."""
