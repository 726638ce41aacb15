"""Plans, and the reference docs that are generated from the completed ones."""

from worklog_lsp.formats.kind import FileKind
from worklog_lsp.formats.plan import assists, files, rules
from worklog_lsp.formats.plan.generated import read_generated
from worklog_lsp.results import Severity

PLAN = FileKind(
    name="plan",
    owns=files.owns_plan,
    find=lambda project: project.once(files.find_plans),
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
    find=lambda project: project.once(files.find_docs),
    rules=rules.DOC_RULES,
    recognises=lambda source: read_generated(source.document) is not None,
    actions=assists.doc_actions,
    links=assists.doc_links,
)
KINDS = (PLAN, GENERATED_DOC)
