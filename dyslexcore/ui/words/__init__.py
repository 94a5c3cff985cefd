"""The views of the Words page."""
