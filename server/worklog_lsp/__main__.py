"""The program's entry point."""

import gc
import os
import sys


def main() -> None:
    # The two commands that run most often start without the cost of the argument parser.
    arguments = sys.argv[1:]
    if arguments == ["hook"] or (arguments[:2] == ["hook", "--agent"] and len(arguments) == 3):
        from worklog_lsp.agents.hook import run_hook

        code = run_hook(*arguments[2:])
        # The hook has flushed its output and closed its files, so Python's clean-up is only delay.
        os._exit(code)

    # Starting up makes many objects and no garbage, so looking for some would only cost time.
    gc.set_threshold(100_000, 20, 20)
    if arguments in (["serve"], ["--stdio"], ["serve", "--stdio"]):
        from worklog_lsp.lsp.server import serve

        try:
            serve()
        except KeyboardInterrupt:
            sys.exit(130)
    from worklog_lsp.cli.main import run

    code = run(arguments)
    # Freeing each object of a long LOG would take a tenth of the run.
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
