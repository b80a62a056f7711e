"""Running code that may misbehave in a child process, under limits, on every system.

    supervisor    starts one child, measures it against limits, and ends it with all that it started
    guardian      ends the children, and removes their folders, if Scrubjay itself is killed
    command       one run of a command, from start to end
    trials        many short runs of a job, in a process that was prepared once
    child/        the other half of `trials`, which runs inside the user's Python

The limits stop accidents. They are no security sandbox: the code can do whatever the user can.
"""
