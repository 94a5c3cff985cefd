"""The classifiers, and what they take in."""
