"""Folds, cross-validation, and the runs and models that it makes."""
