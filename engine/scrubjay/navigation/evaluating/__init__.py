"""Working out an expression from recorded values. `expressions` is the way in."""
