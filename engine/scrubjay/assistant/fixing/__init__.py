"""Finding a fix, and proving it by running it in a copy of the project."""
