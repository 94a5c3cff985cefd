"""Folds, search, cross-validation and metrics."""
