"""A program that takes arguments and ends with a status."""

PROGRAM = (
    "import sys\ndef double(n):\n    return 2 * n\nprint(double(2), sys.argv[1:])\nsys.exit(3)\n"
)
