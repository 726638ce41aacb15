"""Writing a comment in a source file."""

_EXTENSIONS = {
    "# {}": """py pyi rb sh bash zsh fish pl r jl ex exs nix tf toml yaml yml cfg conf ps1 cmake mk
        dockerfile makefile graphql""",
    "// {}": """js jsx mjs cjs ts tsx mts cts c h cc cpp hpp cs java kt kts scala go rs swift dart
        php groovy gradle zig proto scss less jsonc""",
    "-- {}": "sql lua hs elm",
    "/* {} */": "css",
    "<!-- {} -->": "html htm xml svg md markdown",
    ";; {}": "clj cljs el lisp scm",
    "% {}": "erl tex",
}


def as_comment(file_name: str, text: str) -> str | None:
    """None where the name does not tell the language."""
    ending = file_name.rpartition(".")[2].lower()
    forms = (form for form, endings in _EXTENSIONS.items() if ending in endings.split())
    return next((form.format(text) for form in forms), None)
