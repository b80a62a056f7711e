"""The standard library, as far as the walker follows it. None of it is ever really called."""
