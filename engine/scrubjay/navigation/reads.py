"""The old home of these names, until their last importers use the new one."""

from scrubjay.source.names import called_names, is_place, places_read, sources_of

__all__ = ["called_names", "is_place", "places_read", "sources_of"]
