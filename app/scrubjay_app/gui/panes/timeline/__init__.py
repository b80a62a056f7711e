"""The whole run from left to right: calls by depth, marks, and the lanes that features add."""
