"""The user's project: its files, temporary copies of it, and patches to it."""
