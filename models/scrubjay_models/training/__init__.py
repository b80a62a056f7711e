"""Trains the bundled model. `python -m scrubjay_models.training --help` lists the options."""
