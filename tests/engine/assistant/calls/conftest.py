from tests.helpers.called_functions import caller

__all__ = [
    "caller",
]
