"""What can be done with a value: operators, calls, attributes, iteration and formatting."""
