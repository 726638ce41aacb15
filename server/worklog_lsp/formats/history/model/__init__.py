"""Text in, frozen values out. Nothing here knows git."""
