"""Imports point the way that data flows, and everything imported is declared."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support import ROOT

PACKAGE = ROOT / "dyslexcore"
# Each may import those before it.
LAYERS = """version errors notices progress resources data importing corpora
    stimulus models evaluation attribution
    plots store timing planning run_notes
    runner comparing explaining predicting paper_table word_properties
    reporting api jobs ui commands cli __main__ __init__""".split()


def imports():
    """Each layer with a module that it imports, within functions too."""
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((layer, name.name.split(".")) for name in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((layer, [*node.module.split("."), name.name]) for name in node.names)


def test_imports_point_one_way():
    edges = {(layer, module[1]) for layer, module in imports() if module[0] == "dyslexcore"}
    assert ("models", "data") in edges
    assert [(a, b) for a, b in edges if LAYERS.index(b) > LAYERS.index(a)] == []


def test_only_the_ui_imports_streamlit():
    assert {layer for layer, module in imports() if module[0] == "streamlit"} == {"ui"}


def test_the_dependencies_are_what_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = project["dependencies"] + project["optional-dependencies"]["cluster"]
    declared = {re.match(r"[\w-]+", line)[0] for line in listed}
    modules = {module[0] for _, module in imports()} - sys.stdlib_module_names - {"dyslexcore"}
    owners = packages_distributions()
    imported = {owners[module][0].lower().replace("_", "-") for module in modules}
    assert imported - declared == set()
    assert declared - imported <= {"pyarrow", "python-calamine"}  # pandas loads these
