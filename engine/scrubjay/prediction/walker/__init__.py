"""The walker: the bookkeeping of a run, over the syntax tree.

It follows control flow, binds names, builds literals, unpacks, iterates, and calls the program's
own functions. It computes nothing: every operator, subscript, built-in and method is a question for
the model. A frame is a Python generator that yields signals, and `machine` turns those into steps.
"""
