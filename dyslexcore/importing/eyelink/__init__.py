"""EyeLink `.asc` recordings."""
