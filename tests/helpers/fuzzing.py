"""Making nonsense of stored data."""

import copy


def mutate(data, generator):
    """Replace one thing, somewhere in a JSON value."""
    junk = [None, True, -1, 0, 1, 2, 7, 2**70, 1.5, "", "x", [], [1], [[]], [2, 2], {}, {"1": 1}]
    if not data or not isinstance(data, list | dict) or generator.random() < 0.1:
        return copy.deepcopy(generator.choice(junk))
    key = generator.choice(list(data) if isinstance(data, dict) else range(len(data)))
    if generator.random() < 0.05:
        del data[key]
    else:
        data[key] = mutate(data[key], generator)
    return data
