"""How the program fails as it is, and which lines may be at fault."""
