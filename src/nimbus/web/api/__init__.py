"""One module for each group of routes, holding a `routes` table."""
