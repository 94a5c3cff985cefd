"""An export, saved in each kind of file that can hold it."""

import zipfile

import pandas as pd
import pyreadstat
import rdata


def _text(rows, export):
    return rows.convert_dtypes().to_csv(index=False, **export.dialect)


def _by_subject(export, without=()):
    return export.rows.drop(columns=list(without)).groupby(level=0)


def _saved(export, folder, suffix, save):
    """One file, or one a subject where only its name can say who read."""
    parts = {"study": export.rows} if export.subject else dict(iter(_by_subject(export)))
    for name, rows in parts.items():
        save(rows.reset_index(drop=True), folder / f"{name}{suffix}")
    return [folder / f"{name}{suffix}" for name in parts], {}


def in_text(export, folder):
    def save(rows, path):
        path.write_text(_text(rows, export), "utf-8")

    return _saved(export, folder, ".csv", save)


def in_directory(export, folder):
    (folder := folder / "exports").mkdir()
    for subject, rows in _by_subject(export):
        (folder / f"{subject}.txt").write_text(_text(rows, export), "utf-8")
    return [folder], {}


def in_zip(export, folder):
    with zipfile.ZipFile(folder / "study.zip", "w") as archive:
        for subject, rows in _by_subject(export, export.subject):
            archive.writestr(f"results/{subject}/report.txt", _text(rows, export))
    return [folder / "study.zip"], {"subject": "@folder"}


def in_workbook(export, folder):
    with pd.ExcelWriter(folder / "study.xlsx") as workbook:
        for subject, rows in _by_subject(export, export.subject):
            rows.to_excel(workbook, sheet_name=subject, index=False)
    return [folder / "study.xlsx"], {"subject": "@sheet"}


def in_parquet(export, folder):
    return _saved(export, folder, ".parquet", pd.DataFrame.to_parquet)


def _for_r(rows):
    return rows.astype(dict.fromkeys(rows.select_dtypes("str"), "string[python]")).set_axis(
        pd.Index(rows.columns, dtype=object), axis="columns"
    )


def in_rds(export, folder):
    return _saved(export, folder, ".rds", lambda rows, path: rdata.write_rds(path, _for_r(rows)))


def in_rdata(export, folder):
    def save(rows, path):
        rdata.write_rda(path, {"joint.data": _for_r(rows)})

    return _saved(export, folder, ".RData", save)


def in_sav(export, folder):
    """SPSS allows neither spaces nor brackets in a name."""

    def save(rows, path):
        names = rows.columns.str.replace(r"[()]", "", regex=True).str.replace(" ", "_")
        pyreadstat.write_sav(rows.set_axis(names, axis="columns"), path)

    return _saved(export, folder, ".sav", save)


CONTAINERS = (in_directory, in_zip, in_workbook, in_parquet, in_rds, in_rdata, in_sav)
