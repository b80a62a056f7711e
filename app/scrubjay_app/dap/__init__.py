"""`scrubjay dap`: a session, driven from an editor through the Debug Adapter Protocol."""
