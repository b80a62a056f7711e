"""Small edits that undo the kinds of mistake programmers make, each with a cost.

A cost says how unlikely an edit is to be the fix: 1 for a slip such as `<` for `<=`, 5 for a
missing call, 9 for a missing statement. A search tries cheap edits first.
"""
