"""What is done with a dataset or a run, from the request to the store."""
