"""Runs a program's tests inside the user's interpreter, and says how each check went.

Started by path, through `entry.py`: the standard library of Python 3.9, and relative imports, only.
"""
