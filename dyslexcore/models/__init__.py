"""The models: their interface, their inputs, and the built-in ones."""
