"""A scene as one picture: its readings, the running score and a key.

Ink is `currentColor` and nothing needs a style sheet, so that any program shows it.
"""

import re
import textwrap
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import pandas as pd

from dyslexcore.dataset.languages import direction, isolated, sentence_direction
from dyslexcore.messages import signed
from dyslexcore.plots.reading.layout import LABEL_LINE, MARGIN, WIDTH, ems
from dyslexcore.plots.reading.scene import Panel, Scene
from dyslexcore.plots.style import ACCENT, GREY, GROUP_COLOURS, REGRESSION

INK = "currentColor"
THEMES = {False: ("#23262f", "#ffffff"), True: ("#f0f2f6", "#171715")}  # ink, paper
FONTS = "'Source Sans', 'Source Sans Pro', 'Segoe UI', Helvetica, Arial, sans-serif"
PLOT_LEFT, PLOT_RIGHT, PLOT_HEIGHT = 118, WIDTH - 62, 40
DOUBTFUL = "The lines of this trial are doubtful"
FULL_TINT, SMALL = 0.66, 9.5
# Gaze is grey, so that hue is left to attributions and regressions.
DOT = {"fill": INK, "fill_opacity": 0.14, "stroke": INK, "stroke_opacity": 0.5}
RETURN_DOT = {"fill": REGRESSION, "fill_opacity": 0.35, "stroke": REGRESSION}
REGRESSION_LINE = {"stroke": REGRESSION, "stroke_width": 1.5, "stroke_dasharray": "4 2.5"}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def svg_of(scene: Scene, dark: bool = False) -> str:
    """Return an SVG that is self-contained, and as wide as its container."""
    ink, paper = THEMES[dark]
    svg = add(
        Element("page"),
        "svg",
        xmlns="http://www.w3.org/2000/svg",
        width="100%",
        color=ink,
        fill=INK,
        font_family=FONTS,
        direction="ltr",
        role="img",
        aria_label=". ".join(f"{panel.title}: {summary(panel)}" for panel in scene.panels),
    )
    add(svg, "rect", kind="paper", width="100%", height="100%", fill=paper)
    times = np.concatenate([panel.steps["duration"] for panel in scene.panels])
    longest, y = float(times.max(initial=0)), 0.0
    for at, panel in enumerate(scene.panels):
        across = panel.width < WIDTH
        x, top = (at * (WIDTH - panel.width), 0.0) if across else (0, y)
        group = add(svg, "g", kind="panel", transform=f"translate({x:.1f} {top:.1f})")
        heading = _heading(group, panel, at, two_lines=across)
        body = add(group, "g", transform=f"translate(0 {heading})")
        draw_panel(body, panel, scene.limit, longest)
        y = top + heading + panel.height + 4
    if any(panel.scores is not None for panel in scene.panels):
        y = _running_score(svg, scene, y + 6)
    y = _key(svg, scene, y + 14)
    captions = (*scene.captions, "Simulated data.") if scene.simulated else scene.captions
    for line in textwrap.wrap(" ".join(captions), 175):
        y += 15
        write(svg, line, MARGIN, y, 11, WIDTH - 2 * MARGIN, opacity=0.65)
    svg.set("viewBox", f"0 0 {WIDTH} {y + 6:.0f}")
    return tostring(svg, encoding="unicode")


def summary(panel: Panel) -> str:
    if panel.steps.empty:
        return "" if panel.kind == "times" else "no fixations"
    said = [f"{panel.duration / 1000:.1f} s"]
    if panel.kind != "times":
        counts = {"fixation": len(panel.steps), "regression": panel.steps["regression"].sum()}
        said += [f"{count} {name}{'' if count == 1 else 's'}" for name, count in counts.items()]
    return " · ".join(said)


def _line_of(panel: Panel, at: int) -> dict:
    """Return the style of a panel's line. The second is dotted, as both may be of one group."""
    return {
        "stroke": GROUP_COLOURS.get(panel.group, GREY),
        "stroke_width": 2.2,
        "stroke_linecap": "round",
        "stroke_linejoin": "round",
        "stroke_dasharray": "0.5 4" if at else None,
        "fill": "none",
    }


def _heading(parent: Element, panel: Panel, at: int, two_lines: bool) -> int:
    add(parent, "path", d=f"M{MARGIN} 11h17", **_line_of(panel, at))
    write(parent, isolated(panel.title), MARGIN + 25, 15, 13, 300, font_weight=600, kind="title")
    right = panel.width - MARGIN
    if panel.scores is not None:
        score = add(parent, "text", "score here ", x=right, y=15, font_size=13, text_anchor="end")
        add(score, "tspan", f"{panel.scores[-1]:.2f}", kind="score", font_weight=700)
        right -= 112
    x, y = (MARGIN + 25, 30) if two_lines else (right, 15)
    anchor = "start" if two_lines else "end"
    write(parent, summary(panel), x, y, 12, text_anchor=anchor, opacity=0.65, kind="summary")
    if panel.doubtful:
        x = MARGIN + 45 + min(ems(panel.title) * 13.5, 300)
        write(parent, f"⚠ {DOUBTFUL}", x, 15, 12, font_style="italic")
    return 38 if two_lines else 19


def _running_score(svg: Element, scene: Scene, top: float) -> float:
    scored = [(at, p, p.scores) for at, p in enumerate(scene.panels) if p.scores is not None]
    low, high = 0.0, 1.0
    if scene.target:
        values = np.concatenate([scores for *_, scores in scored])
        low, high = values.min(), max(values.max(), values.min() + 1e-6)
    plot = add(svg, "g", kind="plot", transform=f"translate({PLOT_LEFT} {top:.1f})")
    width = PLOT_RIGHT - PLOT_LEFT
    add(plot, "rect", width=width, height=PLOT_HEIGHT, rx=4, fill_opacity=0.045)
    labels = add(plot, "g", opacity=0.65)
    what = "Trial's score" if scene.whole else "Sentence's score"
    write(labels, what, MARGIN - PLOT_LEFT, 18, 11.5, 98)
    write(labels, "as it builds up", MARGIN - PLOT_LEFT, 32, 11.5, 98)
    ends = (f"{high:.3g}", f"{low:.3g}") if scene.target else ("1 dyslexia", "0 control")
    for text, y in zip(ends, (9, PLOT_HEIGHT - 1), strict=True):
        write(labels, text, width + 6, y, 10.5)
    for at, panel, scores in scored:
        xs = np.append(0, panel.steps["end"]) / max(scene.duration, 1) * width
        ys = 3 + (high - scores) / (high - low) * (PLOT_HEIGHT - 6)
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
        add(plot, "polyline", kind="curve", data_panel=at, points=points, **_line_of(panel, at))
    return top + PLOT_HEIGHT + 4


def _key(svg: Element, scene: Scene, y: float) -> float:
    key, x = add(svg, "g", kind="key"), float(MARGIN)
    kinds = {panel.kind for panel in scene.panels}

    def entry(text: str, tag: str, **look: object) -> None:
        nonlocal x
        group = add(key, "g", transform=f"translate({x:.1f} {y - 4:.1f})")
        add(group, tag, **look)
        write(group, text, 22, 4, 11, 200, opacity=0.75)
        x += 34 + min(ems(text) * 11, 200)

    box = {"y": -6, "width": 17, "height": 12, "rx": 3}
    if any(panel.words["attribution"].notna().any() for panel in scene.panels):
        ways = ("towards dyslexia", "towards control")
        if scene.target:
            ways = (f"raises {scene.target}", f"lowers {scene.target}")
        for way, value in zip(ways, (scene.limit, -scene.limit), strict=True):
            text = f"{attribution_label(value, scene.limit)} {way}"
            entry(text, "rect", fill=colour_of(value), fill_opacity=FULL_TINT, **box)
    if kinds - {"times"}:
        entry("fixation, larger when longer", "circle", cx=11, r=5, **DOT)
        entry("saccade", "path", d="M0 3Q9 -8 18 3", fill="none", stroke=INK, opacity=0.4)
        entry("regression", "path", d="M0 4Q9 -12 18 4", fill="none", **REGRESSION_LINE)
    if "times" in kinds and len(kinds) == 1:
        entry("time on the word (ms)", "rect", y=-2.5, width=17, height=5, rx=2.5, fill=ACCENT)
    if "trace" not in kinds:
        dashes = {"stroke": INK, "stroke_opacity": 0.5, "stroke_dasharray": "2 3"}
        entry("skipped", "rect", fill="none", **dashes, **box)
    if x > WIDTH:
        key.set("transform", f"translate(0 {y * (1 - WIDTH / x):.1f}) scale({WIDTH / x:.3f})")
    return y


def draw_panel(parent: Element, panel: Panel, limit: float, longest: float) -> None:
    """Draw coloured boxes, the gaze over them and the letters on top. `longest` ms fill a bar."""
    words = panel.words.reset_index(names="row").to_dict("records")
    if panel.kind == "trace":
        frame = {"width": panel.width, "height": panel.height, "rx": 8}
        add(parent, "rect", fill=INK, fill_opacity=0.035, **frame)
    else:
        for word in words:
            if word["focus"]:
                _chip(parent, word, limit)
    if panel.kind != "times":
        layers = {"after": "y", "before": "original_y"} if panel.corrected else {"only": "y"}
        for name, y in layers.items():
            layer = add(
                parent, "g", kind=f"gaze {name}", display="none" if name == "before" else None
            )
            _gaze(layer, panel, panel.steps.assign(y=panel.steps[y]), limit)
    if panel.kind != "trace":
        letters = add(parent, "g", fill=INK, text_anchor="middle", pointer_events="none")
        flow = sentence_direction(panel.words["word"])
        for word in words:
            _letters(letters, word, panel.font, flow, panel.kind != "times")
            if word["focus"]:
                bar = longest if panel.kind == "times" else 0
                _small_print(letters, word, limit, bar)


def explanation(word: dict, limit: float) -> str:
    """Return what hovering over a word says, after the word itself."""
    time = "" if pd.isna(word["time"]) else f"{word['time']:,.0f} ms"
    why = word.get("why") or ("skipped" if word["skipped"] is True else time)
    value = word["attribution"]
    return why if pd.isna(value) else f"{attribution_label(value, limit)} {why}"


def _tint(value: float, limit: float) -> float:
    return FULL_TINT * min(abs(value) / limit, 1)


def _chip(parent: Element, word: dict, limit: float) -> None:
    box = {"x": word["x"] + 0.75, "y": word["y"], "rx": 5}
    box |= {"width": max(word["width"] - 1.5, 1), "height": word["height"]}
    chip = add(parent, "g", kind="chip", data_word=word["row"])
    add(chip, "title", f"\u2068{word['word']}\u2069: {explanation(word, limit)}")
    dashes = {"stroke": INK, "stroke_opacity": 0.4, "stroke_dasharray": "2 3"}
    outline = dashes if word["skipped"] is True else {}
    add(chip, "rect", kind="box", fill=INK, fill_opacity=0.045, **box, **outline)
    if pd.notna(value := word["attribution"]):
        colour = {"fill": colour_of(value), "fill_opacity": _tint(value, limit)}
        add(chip, "rect", kind="tint", **box, **colour)


def _letters(parent: Element, word: dict, font: float, flow: str, under_gaze: bool) -> None:
    write(
        parent,
        word["word"],
        word["x"] + word["width"] / 2,
        word["y"] + word["height"] / 2 + (0.62 if under_gaze else 0.35) * font,
        font,
        word["width"] - 2,
        kind="word" if word["focus"] else "neighbour",
        direction=direction(word["word"]) or flow,
        unicode_bidi="embed",
        opacity=None if word["focus"] else 0.3,
    )


def _small_print(parent: Element, word: dict, limit: float, longest: float) -> None:
    x, y, room = word["x"] + word["width"] / 2, word["y"] + word["height"], word["width"] - 2
    if longest:
        if word["time"] > 0:
            # All bars have one scale, or a longer word would seem to have taken longer.
            length = max(40 * min(word["time"] / longest, 1), 2)
            bar = {"x": x - length / 2, "y": y + 4, "width": length, "height": 5, "rx": 2.5}
            add(parent, "rect", kind="time", data_word=word["row"], fill=ACCENT, **bar)
            write(parent, f"{word['time']:,.0f}", x, y + 20, 10.5, room, opacity=0.75)
        y += 2 * LABEL_LINE
    if pd.notna(gloss := word.get("gloss")):
        gloss = str(gloss)
        letters = max(int(len(gloss) * room / (ems(gloss) * SMALL)), len(gloss) // 2 + 2)
        first, *rest = textwrap.wrap(gloss, letters, break_long_words=False) or [""]
        lines = add(parent, "g", kind="gloss", opacity=0.7)
        for line in filter(None, [first, " ".join(rest)]):
            y += LABEL_LINE
            write(lines, line, x, y, SMALL, room)
    if abs(word["attribution"]) >= limit / 4:
        number = attribution_label(word["attribution"], limit)
        marks = {"kind": "value", "data_word": word["row"], "font_weight": 600}
        write(parent, number, x, y + 10.5, SMALL, max(room, 20), fill_opacity=0.7, **marks)


def _gaze(parent: Element, panel: Panel, steps: pd.DataFrame, limit: float) -> None:
    steps = steps.assign(visit=(~steps["joined"]).cumsum()).dropna(subset=["x", "y"])
    lines = panel.words["line"] if "line" in panel.words else pd.Series()
    steps = steps.assign(
        line=steps["word"].map(lines), value=steps["word"].map(panel.words["attribution"])
    )
    rows = steps.reset_index(names="step").to_dict("records")
    arcs = add(parent, "g", fill="none", stroke_linecap="round", pointer_events="none")
    for start, end in pairwise(rows):
        if start["visit"] == end["visit"]:
            _saccade(arcs, start, end, 0 if panel.kind == "trace" else panel.font)
    unit = float(np.clip(panel.font / 4.2, 4, 6))  # the radius of 250 ms
    for row in rows:
        look = dict(RETURN_DOT if row["regression"] else DOT)
        if panel.kind == "trace" and pd.notna(row["value"]):
            look = {"fill": colour_of(row["value"]), "stroke": INK, "stroke_opacity": 0.25}
            look["fill_opacity"] = 1.5 * _tint(row["value"], limit)
        circle = add(
            parent,
            "circle",
            kind="fixation",
            data_step=row["step"],
            cx=row["x"],
            cy=row["y"],
            r=float(unit * np.sqrt(np.clip(row["duration"], 40, 1500) / 250)),
            pointer_events=None if panel.kind == "trace" else "none",
            **look,
        )
        if panel.kind == "trace":
            value = "" if pd.isna(row["value"]) else f", {attribution_label(row['value'], limit)}"
            add(circle, "title", f"{row['duration']:,.0f} ms{value}")


def _saccade(parent: Element, start: dict, end: dict, font: float) -> None:
    """Draw an arch over the letters, higher for a regression."""
    back = end["regression"]
    sweep = not back and (end.get("sweep") or end["line"] > start["line"])
    length = abs(end["x"] - start["x"])
    bend = min(0.7 * font + 0.3 * length, 1.7 * font) if back else min(0.3 * length, font)
    middle = (start["x"] + end["x"]) / 2, (start["y"] + end["y"]) / 2 - (0 if sweep else bend)
    points = (start["x"], start["y"], *middle, end["x"], end["y"])
    forward = {"stroke": INK, "stroke_opacity": 0.08 if sweep else 0.4}
    add(
        parent,
        "path",
        kind="saccade regression" if back else "saccade",
        data_step=end["step"],
        d="M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}".format(*points),
        **(REGRESSION_LINE if back else forward),
    )


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """Add an element. `stroke_width` means `stroke-width`, `kind` `class`; None is left out."""
    named = {
        "class" if name == "kind" else name.replace("_", "-"): (
            f"{round(value, 2):g}" if isinstance(value, float) else NOT_IN_XML.sub("", str(value))
        )
        for name, value in attributes.items()
        if value is not None
    }
    element = SubElement(parent, tag, named)
    element.text = text and NOT_IN_XML.sub("", text)
    return element


def write(
    parent: Element, text: str, x: float, y: float, size: float, room: float = 0, **more: object
) -> Element:
    """Add text, narrowed if it would be wider than `room`."""
    if 0 < room < ems(text) * size:
        more |= {"textLength": float(room), "lengthAdjust": "spacingAndGlyphs"}
    return add(parent, "text", text, x=x, y=y, font_size=size, **more)


def colour_of(attribution: float) -> str:
    return GROUP_COLOURS["dyslexia" if attribution > 0 else "control"]


def attribution_label(value: float, limit: float) -> str:
    return signed(value, 2 if limit >= 0.1 else 3).replace("-", "−")
