"""The source: as it ran, with its values, or as it is now, to edit."""
