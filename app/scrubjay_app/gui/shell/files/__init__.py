"""The files that are open: reading, saving and watching them."""
