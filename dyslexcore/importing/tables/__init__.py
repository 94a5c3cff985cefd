"""Any file as a table. This also reads folds, features and lists of subjects."""
