"""The frame of the window: menus, docks, jobs, and what every pane shares."""
