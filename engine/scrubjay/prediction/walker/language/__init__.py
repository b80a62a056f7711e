"""Python's statements and expressions, walked in the order that CPython runs them."""
