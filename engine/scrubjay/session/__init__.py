"""Looking at a recording, with no Qt: the window, the library and the servers all use this."""
