"""SVG elements. Ink is `currentColor` and nothing needs a style sheet, so any program shows it."""

import re
from xml.etree.ElementTree import Element, SubElement

from dyslexcore.messages import signed
from dyslexcore.plots.reading.layout import ems
from dyslexcore.plots.style import GROUP_COLOURS

INK = "currentColor"
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: object) -> Element:
    """`stroke_width` stands for `stroke-width`, and `kind` for `class`. None is left out."""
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
    """Text, narrowed if it would be wider than `room`."""
    if 0 < room < ems(text) * size:
        more |= {"textLength": float(room), "lengthAdjust": "spacingAndGlyphs"}
    return add(parent, "text", text, x=x, y=y, font_size=size, **more)


def colour_of(attribution: float) -> str:
    return GROUP_COLOURS["dyslexia" if attribution > 0 else "control"]


def attribution_label(value: float, limit: float) -> str:
    return signed(value, 2 if limit >= 0.1 else 3).replace("-", "−")
