def average(marks):
    """Return the mean."""
    total = 0
    for mark in marks:
        total += mark
    return total / len(marks)


def search(items, wanted):
    low, high = 0, len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == wanted:
            break
        elif items[middle] < wanted:
            low = middle + 1
        else:
            high = middle - 1
    else:
        return -1
    return middle


def bubble(xs):
    for i in range(len(xs)):
        for j in range(len(xs) - 1 - i):
            if not xs[j] > xs[j + 1]:
                continue
            xs[j], xs[j + 1] = xs[j + 1], xs[j]


def shrink(xs):
    for x in xs:
        if x % 2:
            xs.remove(x)
    else:
        pass
    n = 3
    while n: n -= 1
    for k in (1, 2): n += k
    while True:
        n -= 1
        if n < 1: break
    a = 1; b = a + 1
    for x in xs:
        xs = xs[1:]
    return xs


def pairs(names, ages):
    table = {}
    for number, (name, age) in enumerate(zip(names, ages), 1):
        table[name] = age * number
    for name, age in table.items():
        print(name, age)
    for name in reversed(names):
        del table[name]
    first, *rest = names
    return first, rest


print(average([4, 7, 10]))
search([1, 3, 5, 7, 9, 11, 13, 15, 17], 13)
search([1, 3], 2)
numbers = [5, 2, 9, 1]
bubble(numbers)
shrink([1, 3, 4, 5])
pairs(["ann", "bo"], [31, 4])
grid = [[0] * 2] * 2
grid[0][1] = 5
rows = [[0, 0], [0, 0]]
row = rows[1]
row[0] += 1
if __name__ == "__main__":
    del row
