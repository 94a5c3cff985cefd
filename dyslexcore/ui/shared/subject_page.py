"""The download of one subject's printable page."""

from typing import Any

from dyslexcore import api
from dyslexcore.evaluation.results import Model, Run
from dyslexcore.ui.shared import widgets


def print_button(model: Run | Model, subject: str, **options: Any) -> None:
    """Takes what `report` takes."""
    widgets.file_button(
        "Print this subject",
        lambda: api.report(model, subject=subject, **options),
        f"{widgets.file_stem(subject, 'report')}.html",
        mime="text/html",
        help="One page of A4. Open it in a browser to print it.",
    )
