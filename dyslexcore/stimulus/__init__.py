"""What the networks can know about the words themselves."""
