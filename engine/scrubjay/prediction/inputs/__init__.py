"""Finding arguments that make a function return or raise something."""
