"""The command line's grammar, and what each command does."""
