"""Models on a table of features: the SVM, standard classifiers, estimators and baselines."""
