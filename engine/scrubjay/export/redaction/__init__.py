"""A copy of a recording without chosen secrets. `copying.redact` is the way in."""
