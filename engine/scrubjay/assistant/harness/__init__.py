"""Runs a program's tests inside the user's interpreter, and says how each check went.

It is a job for `processes.trials`: the standard library of Python 3.9, and relative imports, only.
"""
