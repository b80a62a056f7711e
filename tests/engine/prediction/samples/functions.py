calls = 0


def factorial(n):
    global calls
    calls += 1
    return 1 if n <= 1 else n * factorial(n - 1)


def fibonacci(n, memo={}):
    if n < 2:
        return n
    if n not in memo:
        memo[n] = fibonacci(n - 1) + fibonacci(n - 2)
    return memo[n]


def counter(step=1):
    count = 0

    def bump():
        nonlocal count
        count += step
        return count

    bump()
    return bump


def twice(function):
    def wrapper(*args, **kwargs):
        return function(function(*args, **kwargs))

    return wrapper


@twice
def grow(n, *, by=2):
    return n * by


def describe(
    name: str,
    scores,
    digits=1,
):
    best = max(
        scores,
        default=0,
    )
    text = (
        name.strip()
        .title()
        .replace("A", "4")
    )
    if (best > 3
            and digits
            or not name):
        record = {
            "name": text,
            "best": factorial(best - 3),
        }
    table = [
        1,
        2,
        3,
    ]
    return f"{text:>6}: {best / 3:.{digits}f}", [
        table,
        record,
    ]


factorial(3)
fibonacci(4)
tick = counter(2)
total = tick() + tick()
grow(3, by=5)
describe(" ada ", [2, 5])
square = lambda n: n * n
if (big := square(total)) > 10:
    total = sum(map(square, filter(lambda n: n % 2, [1, 2, 3])))
