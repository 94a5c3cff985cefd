"""What is stored on disk: datasets, runs, model files and jobs."""
