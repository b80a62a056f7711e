"""The part of Scrubjay that runs inside the recorded program's interpreter.

It needs Python 3.9 and the standard library alone, and is loaded by path under a private name
(see `startup/sitecustomize.py`), so it imports its own modules relatively and nothing else of
Scrubjay's. It imports everything before the program starts, and never runs the program's code.
"""
