"""A program to export."""

PROGRAM = """
    def double(n):
        return 2 * n
    trap = "</script><img src=x onerror=alert(1)><!-- \\ud800"
    total = 0
    for i in range(2):
        total += double(i + 1)
        print("<b>", total)
"""
