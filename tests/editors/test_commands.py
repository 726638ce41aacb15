from tests.editors.tools import EVERY_COMMAND
from worklog_lsp.analysis.operations import operations


def test_each_operation_is_run_to_its_end_in_both_editors():
    """The overview is a view of its own, and has its own tests."""
    run = {command.split()[0] for _, command, *_ in EVERY_COMMAND}
    assert run | {"status"} == {operation.usage.split()[0] for operation in operations()}
