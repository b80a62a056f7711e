"""Judging and repairing functions by calling them on plain values.

A whole test command says only pass or fail, and takes milliseconds at best. A call takes
microseconds, and its result can be nearly right. That is what makes it practical to compare a
program with a right version on hundreds of inputs, and to search for fixes of several edits.
"""
