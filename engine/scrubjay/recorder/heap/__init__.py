"""The recorder's copy of the program's objects, and how it is kept up to date."""
