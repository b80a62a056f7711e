"""Between a recording and the walker: loading a recorded state, and writing an imagined one."""
