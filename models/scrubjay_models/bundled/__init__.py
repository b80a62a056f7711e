"""The bundled model: a small transformer that answers one Python operation at a time."""
