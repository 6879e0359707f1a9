"""Each target is a module whose `check(data)` raises if a promise is broken."""
