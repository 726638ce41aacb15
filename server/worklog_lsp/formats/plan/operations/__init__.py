"""Functions that return a change, or refuse. Nothing here writes."""
