"""Samples to fixations, and fixations to lines."""
