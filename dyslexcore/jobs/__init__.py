"""Runs the public verbs in a worker process that outlives the page."""
