"""Step 2 of an import: which column holds which field. Start at `recognise.py`."""
