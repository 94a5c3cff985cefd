"""Every file of a publication, by its path in the folder. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dyslexcore.dataset.export import mark_simulated
from dyslexcore.evaluation.results import Run
from dyslexcore.messages import NO_DIAGNOSIS, SIMULATED, Note, with_simulated_notice
from dyslexcore.models.own_models import info_of
from dyslexcore.progress import Progress, Reporter, silently
from dyslexcore.reporting.publication import documents, texts
from dyslexcore.reporting.publication.analyses import Analysis, analyses_of, numbered
from dyslexcore.reporting.publication.codes import Codes, codes_for
from dyslexcore.reporting.publication.figures import plots_of
from dyslexcore.reporting.publication.printing import fonts_for, printed
from dyslexcore.reporting.publication.reproduction import script
from dyslexcore.reporting.publication.tables import (
    Table,
    as_csv,
    csv_files,
    for_readers,
    results_table,
    tables_of,
)
from dyslexcore.reporting.references import bibtex
from dyslexcore.reporting.tripod import checklist
from dyslexcore.version import __version__

CODED = "Subjects have codes in place of their ids, in an order that says nothing about them."
NOT_CODED = "This folder holds the subjects' real ids."


@dataclass(eq=False)
class Publication:
    """`notes` say what it lacks, and why."""

    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)


def assemble(runs: Sequence[Run], real_ids: bool, report: Reporter = silently) -> Publication:
    analyses, made = numbered(analyses_of(runs)), Publication()
    codes = Codes() if real_ids else codes_for([one.dataset for one in analyses.values()])
    tables: dict[str, Table] = {}
    compared: list[str] = []
    for at, (start, analysis) in enumerate(analyses.items()):
        report(Progress("Making the tables", at / len(analyses)))
        own = tables_of(analysis, codes)
        tables |= {start + table.name: table for table in own}
        made.files |= (numbers := csv_files(analysis, codes, start, own))
        compared += numbers
        made.notes += _gaps(analysis)
        report(Progress("Drawing the figures", (at + 0.5) / len(analyses)))
        _add_figures(made, analysis, codes, start)
        _add_checklist(made, analysis, codes, start)
    _add_documents(made, tables)
    methods = {
        codes.prose(head): codes.prose(text) for head, text in texts.methods_of(analyses).items()
    }
    made.files["methods.txt"] = texts.plain_text(methods).encode()
    made.files["methods.docx"] = documents.word_text(methods)
    prose = (content.decode() for name, content in made.files.items() if name.endswith(".txt"))
    cited = " ".join([*prose, *(table.caption for table in tables.values()), texts.CHECKLIST])
    made.files["references.bib"] = bibtex(cited).encode()
    made.files["reproduce.py"] = script(runs, codes, compared).encode()
    paragraphs = [
        f"Made with dyslexcore {__version__}. {NO_DIAGNOSIS}",
        *[SIMULATED] * any(run.settings.simulated for run in runs),
        NOT_CODED if real_ids else CODED,
        texts.CONTENTS,
        *(codes.prose(note) for note in dict.fromkeys(made.notes)),
    ]
    made.files["README.txt"] = "".join(f"{text.strip()}\n\n" for text in paragraphs).encode()
    return made


def _gaps(analysis: Analysis) -> list[Note]:
    notes = []
    if isinstance(analysis.effects, Note):
        text = "There is no table of effects. {reason}"
        notes.append(Note(text, kind="no_effects", reason=for_readers(analysis.effects)))
    if not all(info_of(run.settings).learns for run in analysis.runs):
        text = "Scores that were made elsewhere cannot be made again by reproduce.py."
        notes.append(Note(text, kind="scores_made_elsewhere"))
    for title, run in analysis.titled.items():
        if run.name and (changes := run.storage.code_changes(info_of(run.settings).revision)):
            text = (
                "‘{model}’ was trained with other code ({changes}), so reproduce.py may give other "
                "numbers, and the methods describe today's model. Train it again first."
            )
            notes.append(
                Note(text, kind="code_changed", warning=True, model=title, changes=changes)
            )
    return notes


def _add_figures(made: Publication, analysis: Analysis, codes: Codes, start: str) -> None:
    simulated = analysis.main.settings.simulated
    for plot in plots_of(analysis, results_table(analysis).data, codes):
        data = codes.cells(plot.data.reset_index(drop=True))
        drawn = printed(plot.draw, data, plot.size, simulated, codes.prose)
        caption = with_simulated_notice(codes.prose(plot.caption), simulated)
        path = f"figures/{start}{plot.name}"
        made.files |= {
            f"{path}.pdf": drawn.pdf,
            f"{path}.svg": drawn.svg,
            f"{path}.txt": f"{caption}\n".encode(),
            f"{path}.csv": as_csv(mark_simulated(data, simulated)),
        }
        if drawn.lacking:
            text = (
                "No font on this computer has {signs}, so {path}.pdf shows boxes for them. Open "
                "the SVG on a computer that has one, or install one such as Noto Sans CJK."
            )
            signs = list(drawn.lacking)
            made.notes.append(Note(text, kind="font_lacking", warning=True, signs=signs, path=path))


def _add_checklist(made: Publication, analysis: Analysis, codes: Codes, start: str) -> None:
    items = codes.cells(checklist(analysis.main))
    simulated = analysis.main.settings.simulated
    about = {"TRIPOD+AI": with_simulated_notice(texts.CHECKLIST, simulated)}
    made.files[f"{start}tripod.csv"] = as_csv(mark_simulated(items, simulated))
    made.files[f"{start}tripod.docx"] = documents.word_text(about | texts.checklist_sections(items))


def _add_documents(made: Publication, tables: dict[str, Table]) -> None:
    sources = {f"{name}.tex": documents.table_as_latex(table) for name, table in tables.items()}
    fonts, _ = fonts_for("".join(sources.values()))
    whole = documents.latex_document(sources, fonts[-1])
    for name, source in (sources | {"tables.tex": whole}).items():
        made.files[f"tables/{name}"] = source.encode()
    made.files["tables/tables.docx"] = documents.word_tables(list(tables.values()))
