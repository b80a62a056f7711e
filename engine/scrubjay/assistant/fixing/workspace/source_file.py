"""The old home of these names, until their last importers use the new one."""

from scrubjay.source.source_file import SourceFile, split_lines

__all__ = ["SourceFile", "split_lines"]
