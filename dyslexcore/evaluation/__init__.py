"""Cross-validate a model, and judge the result: folds, metrics, intervals and the verdict."""
