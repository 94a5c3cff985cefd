"""One subject on one printable page."""

from datetime import date
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from dyslexcore.analyses.profile import of_run, wording
from dyslexcore.analyses.profile.percentiles import USUAL_RANGE, is_unusual
from dyslexcore.analyses.single_subject import Case
from dyslexcore.attribution.words import time_measure, with_gaze
from dyslexcore.dataset.dataset import Dataset, word_labels
from dyslexcore.dataset.revisions import in_unit
from dyslexcore.messages import SIMULATED
from dyslexcore.models.own_models import title_of
from dyslexcore.plots.reading import scene_of, svg_of
from dyslexcore.quality.flags import quality_table
from dyslexcore.version import __version__

MOST_MEASURES, HARDEST = 12, 5


def build(case: Case) -> str:
    rows = of_run.main_rows(case.settings, case.profile.table)
    seen = in_unit(case.dataset, case.settings.unit)
    hardest = _hardest_words(case, seen)
    quality = quality_table(case.dataset).set_index("subject").loc[case.subject]
    template = (Path(__file__).parent / "subject.html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(
        case=case,
        title=title_of(case.settings),
        made=f"dyslexcore {__version__}, {date.today().isoformat()}",
        simulated=SIMULATED * (case.settings.simulated or case.dataset.simulated),
        has_score=pd.notna(case.score),
        has_range=pd.notna(case.bounds[0]),
        standing=_standing(case),
        pace=wording.reading(case.profile, rows),
        compared=wording.comparison(case.profile),
        measures=rows.assign(unusual=is_unusual(rows)).head(MOST_MEASURES).to_dict("records"),
        usual=USUAL_RANGE,
        faults=quality["reasons"],
        hardest=[] if seen.textless else hardest.astype(object).fillna("").to_dict("records"),
        reading=_reading(case, seen, hardest),
    )


def _standing(case: Case) -> str:
    low, high = case.bounds
    if pd.isna(case.threshold):
        return ""
    if low < case.threshold <= high:
        return "The range includes the threshold, so this reading could belong to either group."
    if case.score >= case.threshold:
        return "This reading is more like that of the study's readers with dyslexia."
    return "This reading is more like that of the study's controls."


def _hardest_words(case: Case, seen: Dataset) -> pd.DataFrame:
    """Those that raised the score most; the slowest, if the model does not explain words."""
    if case.words is not None:
        words = with_gaze(case.words, seen)
        return words[words["attribution"] > 0].nlargest(HARDEST, "attribution")
    words = seen.words[seen.words["subject"] == case.subject]
    if (time := time_measure(seen)) is None:
        return words.head(0)
    words = words.assign(word=word_labels(words), time=words[time])
    return words.dropna(subset="time").nlargest(HARDEST, "time")


def _reading(case: Case, seen: Dataset, hardest: pd.DataFrame) -> str:
    """The one with their hardest word."""
    words = hardest if len(hardest) else seen.words[seen.words["subject"] == case.subject]
    sentence, reading = words.iloc[0][["sentence", "reading"]]
    # The page may go to a family, so it shows no other child.
    shown: dict[str, Any] = {
        "beside": False,
        "target": case.settings.target,
        "adjust": case.settings.adjust,
    }
    return svg_of(scene_of(seen, case.subject, sentence, reading, case.words, **shown))
