"""Statements that must read the same wherever results show."""

SIMULATED = "This simulated data shows how the tool works; its scores are no evidence of accuracy."
NO_DIAGNOSIS = "Scores are research results, never a diagnosis."
OUTSIDE_WORKSPACE = (
    "Your original files, exports, reports, saved model files and backups are not touched."
)


def with_simulated_notice(text: str, simulated: bool) -> str:
    return f"{text} {SIMULATED}" if simulated else text
