"""What is computed from out-of-fold scores."""
