"""The database and the files. All SQL lives here."""
