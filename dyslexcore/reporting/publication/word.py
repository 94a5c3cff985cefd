"""A publication's tables and text as Word documents."""

import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from dyslexcore.reporting.publication.tables import Table

MOST_UPRIGHT_COLUMNS = 4
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def word_tables(tables: Sequence[Table]) -> bytes:
    document = _new_document(any(t.shown.shape[1] > MOST_UPRIGHT_COLUMNS for t in tables))
    for number, table in enumerate(tables):
        caption = document.add_paragraph(NOT_IN_XML.sub(" ", table.caption))
        caption.paragraph_format.keep_with_next = True
        caption.paragraph_format.page_break_before = number > 0
        _add_table(document, table)
    return _saved(document)


def word_text(sections: Mapping[str, str]) -> bytes:
    document = _new_document(False)
    for heading, text in sections.items():
        document.add_heading(NOT_IN_XML.sub(" ", heading), 2)
        for paragraph in text.split("\n\n"):
            document.add_paragraph(NOT_IN_XML.sub(" ", paragraph))
    return _saved(document)


def _new_document(wide: bool) -> Any:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    font = document.styles["Normal"].font
    font.name, font.size = "Times New Roman", Pt(10)
    document.styles["Heading 2"].font.color.rgb = RGBColor(0, 0, 0)
    page = document.sections[0]
    page.orientation = WD_ORIENT.LANDSCAPE if wide else WD_ORIENT.PORTRAIT
    page.page_width, page.page_height = (Cm(29.7), Cm(21)) if wide else (Cm(21), Cm(29.7))
    page.left_margin = page.right_margin = Cm(2)
    return document


def _add_table(document: Any, table: Table) -> None:
    texts = [list(table.shown), *table.shown.to_numpy().tolist()]
    drawn = document.add_table(len(texts), len(texts[0]))
    drawn.autofit = False
    page = document.sections[0]
    room = page.page_width - page.left_margin - page.right_margin
    lengths = [
        min(max(len(str(cell)) for cell in column), 50) + 4 for column in zip(*texts, strict=True)
    ]
    widths = [int(min(room / sum(lengths), Cm(0.2)) * length) for length in lengths]
    for column, width in zip(drawn.columns, widths, strict=True):
        column.width = width
    for number, (row, cells) in enumerate(zip(drawn.rows, texts, strict=True)):
        rules = {len(texts) - 1: ["bottom"], 0: ["top", "bottom"]}.get(number, [])
        for at, (cell, text) in enumerate(zip(row.cells, cells, strict=True)):
            cell.width, paragraph = widths[at], cell.paragraphs[0]
            paragraph.add_run(NOT_IN_XML.sub(" ", str(text))).bold = number == 0
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(2)
            if at >= table.left:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            borders = OxmlElement("w:tcBorders")
            for side in rules:
                borders.append(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}))
            cell._tc.get_or_add_tcPr().append(borders)  # python-docx has no borders of its own


def _saved(document: Any) -> bytes:
    document.save(content := io.BytesIO())
    return content.getvalue()
