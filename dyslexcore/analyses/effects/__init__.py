"""How the groups differ, by a mixed model."""
