"""Making a recording: start the program, supervise it, and write what it reports."""
