"""Models on a table of means and SDs: SVM, forest, estimators and reading speed."""
