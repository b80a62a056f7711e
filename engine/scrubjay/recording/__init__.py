"""The `.jay` file: making one, reading one, and the program's state at any step."""
