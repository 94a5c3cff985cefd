"""The views of the Subjects page."""
