"""Running code that may misbehave, in a child process under limits on time and memory.

The limits stop accidents. They are no security sandbox: the code can do whatever the user can.
"""
