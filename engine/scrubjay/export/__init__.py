"""A recording as something to hand out: a web page or a trace table."""
