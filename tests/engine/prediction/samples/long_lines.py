def pair(first, second=0, *rest, **named):
    return [
        first,
        second,
    ]


def calls(text, n):
    pair(
        n,
        second=n + 1,
    )
    both = pair(n,
                n, n)
    more = pair(
        *both,
        key=1,
        **{"other": n},
    )
    words = (
        text
        .upper()
        .split(
            " ",
        )
    )
    parts = text.split(
        sep=" ",
    )
    size = (
        len(text) +
        len(words)
        - 1
    )
    table = {
        "a": n,
        "b": [n,
              size],
    }
    first, second = (
        table["a"],
        table[
            "b"
        ],
    )
    message = ("%s and "
               "%s" % (first,
                       second))
    label = (
        f"{first} "
        f"and {size}"
    )
    table["c"] = (
        n
    )
    size += (
        n
    )
    return (more, parts, message,
            label)


def conditions(a, b):
    if (a > 0 and
            b > 0):
        a -= 1
    elif (
        a
        or not b
    ):
        b -= 1
    chosen = (
        a
        if a > b
        else b
    )
    either = (a or
              b)
    within = (0 <= a
              <= b)
    while (a < 2
           and b < 5):
        a += 1
    assert a >= 0, (
        "never"
    )
    if a is None:
        pass
    else:
        pass
    return (
        chosen
        and either
        and within
    )


def loops(rows):
    for row in [
        rows,
        rows,
    ]:
        if not row:
            continue
        for cell in row:
            if cell:
                break
    kept = [
        cell * 2
        for cell in rows
        if cell
    ]
    named = {
        cell: cell + 1
        for cell in rows
    }
    return kept, named, sum(
        cell
        for cell in rows
        if cell > 0
    )


def fails(n):
    try:
        raise ValueError(
            "bad %s" % n
        )
    except (KeyError,
            ValueError):
        def inner(
            x,
            y=n,
        ):
            return x

        return inner(n)


calls("a b", 1)
conditions(1, 1)
conditions(0, 0)
conditions(0, 3)
loops([0, 1])
fails(1)
