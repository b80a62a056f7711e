"""Where a failed run left what was probably meant, found from its recording alone.

The neural debugger predicts a bug as faithfully as anything else, so it needs a source of intent.
A recording holds one: the check that failed, and those that passed. Likely variations of the
suspect lines are imagined, and those under which the failure goes away are kept. Nothing is run.
"""
