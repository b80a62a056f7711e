"""Python source as text and as syntax. Nothing here knows of a recording."""
