"""Statements that must read the same wherever results show."""

SIMULATED = (
    "Simulated data: it shows how the tool works, and its scores are no evidence of accuracy."
)
NO_DIAGNOSIS = "Scores are research results, never a diagnosis."
