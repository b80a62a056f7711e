"""A program whose variables change in two calls."""

PROGRAM = """
    def collect(n):
        found = []
        for i in range(n):
            found.append(i)
        return found
    total = len(collect(1))
    total += len(collect(2))
"""
