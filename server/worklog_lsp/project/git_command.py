"""Starting git, and asking it again what a cached result once asked. The hook imports this."""

import os
from hashlib import sha256

TIMEOUT_SECONDS = 10
_SIGKILL = 9
#: Each setting that changes the output of a command of ours, or starts a program, at its default.
_CONFIG = """
color.ui=false color.diff=false color.grep=false
core.abbrev=auto core.bigFileThreshold=512m core.fsmonitor=false core.quotePath=true
diff.algorithm=myers diff.ignoreSubmodules=none diff.orderFile=/dev/null diff.relative=false
diff.renameLimit=1000 diff.renames=true
grep.column=false grep.fullName=false grep.lineNumber=false grep.patternType=basic
i18n.logOutputEncoding=UTF-8
log.diffMerges=separate log.follow=false log.showRoot=true log.showSignature=false
submodule.recurse=false
""".split()
ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}
# A git hook inherits these. They are about the hook's own repository, index and arguments.
_INHERITED = """DIR WORK_TREE COMMON_DIR INDEX_FILE OBJECT_DIRECTORY PREFIX NAMESPACE CONFIG
DIFF_OPTS LITERAL_PATHSPECS GLOB_PATHSPECS NOGLOB_PATHSPECS ICASE_PATHSPECS""".split()


def command_line(arguments: tuple[str, ...]) -> list[str]:
    for name in _INHERITED:
        # GitPython can add to the environment, but cannot take from it.
        os.environ.pop(f"GIT_{name}", None)
    program = os.environ.get("GIT_PYTHON_GIT_EXECUTABLE") or "git"
    return [program, *(word for setting in _CONFIG for word in ("-c", setting)), *arguments]


def answer_digest(exit_code: int, output: bytes) -> bytes:
    return sha256(b"%d\n%s" % (exit_code, output)).digest()


def _spawned(command: list[str]) -> tuple[int, bytes]:
    """As `subprocess.run`, whose import alone would make the hook a sixth slower."""
    import select

    reader, writer = os.pipe()
    with open(reader, "rb", buffering=0) as output:
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, writer, 1),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        try:
            process = os.posix_spawnp(
                command[0], command, os.environ | ENVIRONMENT, file_actions=streams
            )
        finally:
            os.close(writer)
        pieces = []
        while select.select([output], [], [], TIMEOUT_SECONDS)[0]:
            if not (piece := output.read(1 << 16)):
                break
            pieces.append(piece)
        else:
            os.kill(process, _SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]), b"".join(pieces)


def _run(command: list[str], feed: bytes) -> tuple[int, bytes]:
    import subprocess

    try:
        done = subprocess.run(
            command,
            env=os.environ | ENVIRONMENT,
            input=feed,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return -_SIGKILL, b""
    return done.returncode, done.stdout


def ask_again(folder: str, arguments: tuple[str, ...], feed: bytes | None) -> bytes | None:
    """The digest of a command's present answer, or None if git gave none.

    It does not use GitPython, whose import takes longer than all that the hook does.
    """
    command = command_line(("-C", folder, *arguments))
    try:
        code, output = _run(command, feed or b"") if feed or os.name == "nt" else _spawned(command)
    except OSError:
        return None
    return answer_digest(code, output) if code >= 0 else None
