"""The dataset: its schema, reading measures, cleaning, revisions and quality."""
