"""Statistics beside the models: group effects, reading profiles and study size."""
