"""A trained model on new subjects: scores, validation, local controls and screening."""
