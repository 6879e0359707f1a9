"""Child processes: what they inherit, how they end, and parsers that run in one."""
