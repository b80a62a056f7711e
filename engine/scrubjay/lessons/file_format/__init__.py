"""Reading and writing the text of a lesson file."""
