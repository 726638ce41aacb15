"""Worksheets: the files in `.worksheets/` in which a person steers an agent."""

from ..common.kind import FileKind
from . import assists, files, rules

WORKSHEET = FileKind(
    name="worksheet",
    owns=files.owns,
    find=files.find,
    rules=rules.RULES,
    completions=assists.completions,
    actions=assists.actions,
    symbols=assists.symbols,
    marks=assists.marks,
    lenses=assists.lenses,
)
KINDS = (WORKSHEET,)
