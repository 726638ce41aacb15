"""Plans, and the reference docs that are generated from the completed ones."""

from worklog_lsp.results import Severity

from ..common.kind import FileKind
from . import assists, files, rules
from .model.generated_doc import read_generated

PLAN = FileKind(
    name="plan",
    owns=files.owns_plan,
    find=lambda project: files.find_plans(project),
    rules=rules.PLAN_RULES,
    # Many projects use the plans folder in their own way.
    worst=Severity.INFORMATION,
    completions=assists.completions,
    actions=assists.plan_actions,
    symbols=assists.symbols,
    links=assists.plan_links,
    lenses=assists.plan_lenses,
)
GENERATED_DOC = FileKind(
    name="generated doc",
    owns=files.owns_doc,
    find=lambda project: files.find_docs(project),
    rules=rules.DOC_RULES,
    recognises=lambda source: read_generated(source.document) is not None,
    actions=assists.doc_actions,
    links=assists.doc_links,
)
KINDS = (PLAN, GENERATED_DOC)
