"""Questions about a recording, answered in a few lines of text for a model to read.

The repair agent asks them, and so does any coding agent through `scrubjay mcp`.
"""
