"""What `model` stands for: a model, or a table of the user's scores or features."""

from pathlib import Path, PurePath

import pandas as pd

from dyslexcore.evaluation.own_tables import holds_scores, read_own_table
from dyslexcore.importing.tables.files import TABLE_SUFFIXES, File
from dyslexcore.models.given_scores import GivenScores
from dyslexcore.models.method import Method
from dyslexcore.models.options import RunOptions
from dyslexcore.models.own_models import method_for
from dyslexcore.models.registry import FOR_OWN_FEATURES, built_in


def chosen_model(options: RunOptions) -> tuple[Method, pd.DataFrame | None]:
    model, features = options.model, options.feature_table
    names_a_file = isinstance(model, str) and PurePath(model).suffix.lower() in TABLE_SUFFIXES
    if names_a_file or isinstance(model, Path | File):
        table = read_own_table(model, options.target)
        return GivenScores() if holds_scores(table) else built_in(FOR_OWN_FEATURES), table
    method = method_for(model, options.settled_protocol)
    return method, None if features is None else read_own_table(features, options.target)
