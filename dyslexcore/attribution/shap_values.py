"""Exact SHAP values for the SVM's subject-level features."""

import numpy as np
import pandas as pd
import shap

from dyslexcore.models.fitted import FoldModel, under_prefix
from dyslexcore.models.sequences import Sequences
from dyslexcore.models.summaries import summarise
from dyslexcore.models.tabular import scaled


def feature_table(model: FoldModel, sequences: Sequences, chosen: np.ndarray) -> pd.DataFrame:
    """A row for each subject and feature, in logits, against the mean training subject."""
    weights = under_prefix("subject", model.weights)
    features, labels, _ = summarise(model.kind, sequences, chosen, "subject")
    background = scaled(weights, pd.DataFrame([weights["mean"]]))
    explainer = shap.LinearExplainer((weights["coefficients"], weights["intercept"][0]), background)
    count = features.shape[1]
    return pd.DataFrame(
        {
            "subject": np.repeat(sequences.keys["subject"].iloc[chosen].unique(), count),
            "feature": np.tile(features.columns, len(features)),
            "value": features.to_numpy().ravel(),
            "attribution": explainer.shap_values(scaled(weights, features)).ravel(),
            "label": np.repeat(labels, count),
            "baseline_logit": explainer.expected_value,
        }
    )
