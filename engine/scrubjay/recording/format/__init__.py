"""The bytes of a `.jay` file, and random access to what they hold."""
