"""The command line and the window. Nothing here is a public Python interface."""
