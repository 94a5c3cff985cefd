"""A study in memory: its word table, subjects, facts, measures and history."""
