"""Fixations to words, and trials to texts."""
