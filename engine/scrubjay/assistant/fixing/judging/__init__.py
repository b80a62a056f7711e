"""Running a proposed fix, and deciding whether it is one."""
