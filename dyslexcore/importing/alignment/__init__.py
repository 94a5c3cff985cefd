"""Step 3 of an import: trials to texts, and fixations to words. Start at `align.py`."""
