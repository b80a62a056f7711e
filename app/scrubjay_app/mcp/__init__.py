"""`scrubjay mcp`: a recording, for a coding agent to question over the Model Context Protocol."""
