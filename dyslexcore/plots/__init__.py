"""Figures. Most are drawn from a table; those of runs.py, from runs."""
