"""Getting steps and changes out of the recorded process."""
