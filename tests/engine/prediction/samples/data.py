def texts(line, mark):
    words = line.strip().split()
    initials = "".join(word[0] for word in words).upper()
    head, _, tail = line.partition(mark)
    swapped = line.translate(str.maketrans("ab", "xy"))
    padded = "{:>4}|{name}".format(len(words), name=initials) + "%d%%" % 7
    letters = list(tail)
    letters[::2] = "*" * len(letters[::2])
    letters.insert(0, mark)
    coded = line.encode("utf-8").decode()
    if mark in line and not line.startswith(("x", "y")) or 0 < len(line) <= 3:
        return "-".join(map(str.strip, words)), sorted(words, key=len, reverse=True)
    return None


def tables(table):
    keys = table.keys()
    copy = dict(table, extra=1)
    merged = {**table, **dict.fromkeys("xy", [])}
    merged["x"].append(1)
    merged.setdefault("z", []).append(len(keys))
    flipped = dict(zip(table.values(), table))
    best = max(table, key=table.get)
    ranked = sorted(table.items(), key=lambda pair: -pair[1])
    while copy:
        key, value = copy.popitem()
    common = keys & {"a"}
    kinds = [type(value) is int, isinstance(best, (int, str)), type(best) == str]
    first = next(iter(table))
    return list(keys), sum(table.values()), "a" in keys


def lists(items):
    alias = items
    items += [4]
    items *= 2
    del items[1:3], items[-1]
    nested = [items[:2], items[2:]]
    nested.sort()
    nested[0].reverse()
    longest = max(nested, key=len)
    longest.clear()
    quotient, remainder = divmod(sum(items), 4)
    try:
        items.index(99)
    except:
        items.extend(x * 2 for x in (1, 2))
    try:
        int("x")
    except ValueError:
        items.sort(reverse=True)
    return tuple(reversed(items)), list(zip(*nested)), abs(-1.5), all(items)


texts(" a bad cab ", "d")
tables({"a": 1, "b": 5})
lists([3, 1, 2])
long = list(range(300))
long[200] = long[-1] + len(long)
long.append(long.pop(100))
page = "lorem ipsum " * 40
found = page.find("sum", 0, 9) if len(page) < 9 else page.count("m")
