"""The figures of a paper, as PDF and SVG at a journal's widths.

They are black and grey: lines differ in dashes, points in shape.
"""

import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib as mpl
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from sklearn.metrics import roc_curve

from dyslexcore.analyses.effects.fitting import Effects
from dyslexcore.attribution import ranking
from dyslexcore.attribution.baselines import BASELINES, PEERS, stored_as
from dyslexcore.attribution.ranking import contrast_name, ranked
from dyslexcore.evaluation.results import Run, has_one_group
from dyslexcore.messages import Note
from dyslexcore.models.tasks import Task
from dyslexcore.plots.runs import SHOWN_RANKS
from dyslexcore.reporting.flow import flow_table
from dyslexcore.reporting.publication.analyses import Analysis
from dyslexcore.reporting.publication.codes import Codes
from dyslexcore.scoring.screening import calibration

LINES = [("0", "-"), ("0.45", "--"), ("0", "-."), ("0.6", "-")]
GROUPS = {"dyslexia": ("0", "-", "o", "0"), "control": ("0.35", "--", "s", "white")}
GUIDE: dict[str, Any] = {"color": "0.5", "linestyle": ":", "linewidth": 0.7}
COLUMN, PAGE = 85, 175  # mm
MM_PER_INCH = 25.4
OWN_FONT = "DejaVu Sans"  # comes with matplotlib
PREFERRED = ("Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")
STYLE: dict[Any, Any] = {
    "font.family": OWN_FONT,
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "text.parse_math": False,  # a user's $ is a dollar
    "text.usetex": False,
    "savefig.bbox": "standard",
    "pdf.fonttype": 42,  # many journals refuse type 3
    "svg.fonttype": "path",
    "svg.hashsalt": "dyslexcore",
}
_STYLE_IS_GLOBAL = threading.Lock()


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure yet to be drawn. `size` is in mm; `draw` is given the figure and `data`."""

    name: str
    caption: str
    data: pd.DataFrame
    size: tuple[float, float]
    draw: Callable[[Figure, pd.DataFrame], None]


def plots_of(analysis: Analysis, results: pd.DataFrame, codes: Codes) -> Iterator[Plot]:
    """Yield the figures of an analysis. `results` are the numbers of its results table."""
    main = analysis.main
    yield _flow(codes.cells(flow_table(main)))
    if not main.task.has_groups:
        yield from (_models(results, main.task), _predictions(analysis))
    elif not has_one_group(main):
        yield from (_models(results, main.task), _roc(analysis), _calibration(analysis))
    if not isinstance(analysis.effects, Note) and len(analysis.effects.curves):
        yield _effects(analysis.effects)
    if shows_words(analysis):
        attributions = main.storage.table(stored_as("attributions", PEERS))
        if len(words := ranked(main, attributions, "word")):
            yield _words(analysis, words)


def shows_words(analysis: Analysis) -> bool:
    run = analysis.main
    is_stored = run.storage.has_table(stored_as("attributions", PEERS))
    return run.info.explains == "words" and is_stored and analysis.dataset.supports("text")


def _flow(steps: pd.DataFrame) -> Plot:
    details = [textwrap.fill(detail, 36) for detail in steps["detail"].fillna("")]
    heights = [max(16, 3.1 * detail.count("\n") + 8) for detail in details]

    def draw(figure: Figure, data: pd.DataFrame) -> None:
        axes = figure.subplots()
        axes.set(xlim=(0, COLUMN), ylim=(sum(heights), 0))
        axes.set_axis_off()
        top, above = 0.0, None
        for (_, step), detail, height in zip(data.iterrows(), details, heights, strict=True):
            counts = [f"{step[n]:,} {n}" for n in ("subjects", "trials")]
            lines = [textwrap.fill(step["step"], 17), *counts]
            middle, frame = (
                top + height / 2,
                {"boxstyle": "square,pad=0.5", "fc": "white", "lw": 0.6},
            )
            box = axes.text(15, middle, "\n".join(lines), ha="center", va="center", bbox=frame)
            axes.text(32, middle, detail, va="center", size=7, in_layout=False)
            if above:
                arrow = {"arrowstyle": "-|>", "color": "0", "lw": 0.6, "shrinkA": 4, "shrinkB": 4}
                axes.annotate("", (0.5, 1), (0.5, 0), box, above, arrow)
            top, above = top + height, box

    caption = (
        "From the recordings to the analysis. Each box has the numbers left after that step; a "
        "trial is one subject's reading of one text."
    )
    return Plot("flow", caption, steps, (COLUMN, sum(heights) + 8), draw)


def _models(results: pd.DataFrame, task: Task) -> Plot:
    title = task.metrics[task.main_metric]

    def draw(figure: Figure, data: pd.DataFrame) -> None:
        labels = [textwrap.fill(model, 24) for model in data["model"]]
        _forest(figure.subplots(), labels, data["value"], data, title, task.chance)

    rows = results[results["metric"] == task.main_metric]
    caption = f"{title} on held-out subjects, with 95% intervals. The dotted line is chance."
    return Plot("models", caption, rows, (COLUMN, 18 + 8 * len(rows)), draw)


def _roc(analysis: Analysis) -> Plot:
    def draw(figure: Figure, data: pd.DataFrame) -> None:
        axes = _unit_square(figure, "1 − specificity", "Sensitivity")
        for (model, curve), (grey, dashes) in zip(data.groupby("model", sort=False), cycle(LINES)):
            points = curve["false_positive_rate"], curve["sensitivity"]
            axes.plot(*points, dashes, color=grey, label=textwrap.fill(str(model), 28))
        axes.legend(loc="lower right", frameon=True, edgecolor="none", handlelength=3)

    curves = []
    for run in (drawn := [analysis.main, *analysis.rivals, *analysis.runs[1:]])[: len(LINES)]:
        scores = _first_repeat(run)
        false, true, _ = roc_curve(scores["label"], scores["score"])
        columns = {"false_positive_rate": false, "sensitivity": true}
        curves.append(pd.DataFrame({"model": analysis.title_of(run)} | columns))
    caption = f"ROC curves of the held-out subjects' scores, pooled over {_folds(analysis.main)}."
    if len(drawn) > len(LINES):
        caption += f" Only {len(LINES)} of the models are drawn."
    return Plot(
        "roc", f"{caption} The dotted line is chance.", pd.concat(curves), (COLUMN, 82), draw
    )


def _calibration(analysis: Analysis) -> Plot:
    def draw(figure: Figure, data: pd.DataFrame) -> None:
        axes = _unit_square(figure, "Mean score", "Share with dyslexia")
        axes.plot(data["mean_score"], data["share_with_dyslexia"], "o-", color="0")

    caption = (
        f"Calibration of ‘{analysis.title_of(analysis.main)}’: held-out subjects in bins of equal "
        "size, by their score. On the dotted line, a score equals the share with dyslexia."
    )
    return Plot(
        "calibration", caption, calibration(analysis.main.subject_scores), (COLUMN, 82), draw
    )


def _predictions(analysis: Analysis) -> Plot:
    target = analysis.main.settings.target

    def draw(figure: Figure, data: pd.DataFrame) -> None:
        axes = figure.subplots()
        axes.plot(data["target"], data["score"], "o", color="0", markerfacecolor="none")
        axes.axline((data["target"].mean(),) * 2, slope=1, **GUIDE)
        axes.set_aspect("equal", "datalim")
        axes.set(xlabel=textwrap.fill(f"True {target}", 48), ylabel="Predicted")

    points = _first_repeat(analysis.main)[["target", "score"]].sort_values(["target", "score"])
    caption = (
        f"Each held-out subject's {target}, and what ‘{analysis.title_of(analysis.main)}’ "
        f"predicted, over {_folds(analysis.main)}. On the dotted line they are equal."
    )
    return Plot("predictions", caption, points, (COLUMN, 78), draw)


def _effects(effects: Effects) -> Plot:
    def draw(figure: Figure, data: pd.DataFrame) -> None:
        panels = figure.subplots(1, len(effects.steps), sharey=True, squeeze=False)[0]
        for axes, title, (_, rows) in zip(
            panels,
            effects.property_axes.values(),
            data.groupby("property", sort=False),
            strict=True,
        ):
            for group, (grey, dashes, shape, filling) in GROUPS.items():
                curve = rows[rows["group"] == group]
                values, name = curve["value"], group.capitalize()
                axes.fill_between(values, curve["low"], curve["high"], color=grey, alpha=0.15, lw=0)
                axes.plot(values, curve["expected"], dashes, color=grey)
                axes.plot(values, curve["observed"], shape, color=grey, mfc=filling)
                axes.plot([], [], dashes + shape, color=grey, mfc=filling, label=name)
            axes.locator_params("x", integer=True)
            axes.set_xlabel(title[:1].upper() + title[1:])
        panels[0].set_ylabel(effects.axis_title)
        panels[0].legend(handlelength=3)

    caption = (
        f"{effects.title} by group and word property. Lines are the mixed model's, with 95% bands; "
        f"points are the observed {'means' if effects.binary else 'geometric means'} of subjects."
    )
    if effects.adjusted:
        caption += f" Only the lines allow for {' and '.join(effects.adjusted)}."
    return Plot(
        "effects", caption, effects.curves, (PAGE if len(effects.steps) > 1 else COLUMN, 65), draw
    )


def _words(analysis: Analysis, words: pd.DataFrame) -> Plot:
    contrast = contrast_name(analysis.main)

    def draw(figure: Figure, data: pd.DataFrame) -> None:
        shown = data["word"].fillna("#" + data["position"].astype("str"))
        labels = (shown + " " + data["gloss"]).fillna(shown) if "gloss" in data else shown
        labels = labels.map(lambda text: text if len(text) <= 24 else text[:23] + "…")
        title = textwrap.fill(f"Attribution, {contrast}", 36)
        _forest(figure.subplots(), list(labels), data["contrast"], data, title, 0)

    top = words.head(SHOWN_RANKS)
    caption = (
        f"The words on which ‘{analysis.title_of(analysis.main)}’ tells the groups apart most: the "
        f"mean attribution, {contrast}, with 95% intervals. Each word is compared with "
        f"{BASELINES[PEERS]}. {ranking.verdict(words, 'word')[1]}"
    )
    return Plot("words", caption, top, (COLUMN, 20 + 4.5 * len(top)), draw)


def _forest(
    axes: Axes, labels: list[str], values: pd.Series, ends: pd.DataFrame, title: str, guide: float
) -> None:
    rows = range(len(labels))
    axes.axvline(guide, **GUIDE)
    axes.hlines(rows, ends["low"], ends["high"], color="0")
    axes.plot(values, rows, "o", color="0")
    axes.locator_params("x", nbins=5)
    axes.set_yticks(rows, labels)
    axes.set(xlabel=title, ylim=(len(labels) - 0.5, -0.5))


def _unit_square(figure: Figure, across: str, up: str) -> Axes:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], **GUIDE)
    axes.set(xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return axes


def _first_repeat(run: Run) -> pd.DataFrame:
    return run.subject_scores[run.subject_scores["repeat"] == 0]


def _folds(run: Run) -> str:
    return "the folds of the first repeat" if run.settings.repeats > 1 else "the folds"


class Printed(NamedTuple):
    """A figure's files. `lacking` are the characters that no font on this computer has."""

    pdf: bytes
    svg: bytes
    lacking: str


def printed(
    draw: Callable[[Figure, pd.DataFrame], None],
    data: pd.DataFrame,
    size: tuple[float, float],
    simulated: bool,
    reword: Callable[[str], str],
) -> Printed:
    """Draw a figure in fonts that have its characters. Every text passes through `reword`."""
    with _STYLE_IS_GLOBAL, mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the caller says it in plain words
        figure = Figure((size[0] / MM_PER_INCH, size[1] / MM_PER_INCH), layout="constrained")
        draw(figure, data)
        if simulated:
            figure.suptitle("Simulated data", x=0.99, ha="right", size=7, style="italic")
        texts = figure.findobj(Text)
        for text in texts:
            text.set_text(reword(text.get_text()))
        fonts, lacking = fonts_for("".join(text.get_text() for text in texts))
        for text in texts:
            text.set_fontfamily(fonts)
        if fonts != [OWN_FONT]:
            mpl.rcParams["pdf.fonttype"] = 3  # OpenType outlines would be declared as TrueType
        figure.savefig(pdf := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
        if lacking:
            mpl.rcParams["svg.fonttype"] = "none"  # another computer may have the font
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return Printed(pdf.getvalue(), svg.getvalue(), lacking)


def fonts_for(text: str) -> tuple[list[str], str]:
    """Return the fonts that a text needs, and its characters that none has."""
    lacking, fonts = {ord(sign) for sign in text if not sign.isspace()}, []
    installed = {
        font.name
        for font in font_manager.fontManager.ttflist
        if font.weight == 400 and font.style == "normal" and "Last" not in font.name  # Last Resort
    }
    others = sorted(installed, key=lambda name: (name not in PREFERRED, "Sans" not in name, name))
    for name in [OWN_FONT, *others]:
        with suppress(OSError, RuntimeError, ValueError):  # a font that was removed, or is a bitmap
            path = font_manager.findfont(
                font_manager.FontProperties(family=[name]), fallback_to_default=False
            )
            if found := lacking & font_manager.get_font(path).get_charmap().keys():
                fonts.append(name)
                lacking -= found
        if not lacking:
            break
    return fonts or [OWN_FONT], "".join(map(chr, sorted(lacking)))
