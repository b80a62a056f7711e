"""Questions about a recording: where next, when else, and where from."""
