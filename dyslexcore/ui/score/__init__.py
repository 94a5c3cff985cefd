"""The views of the Score page."""
