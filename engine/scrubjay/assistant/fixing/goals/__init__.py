"""What a fix has to achieve, and the command that decides it."""
