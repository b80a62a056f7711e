"""A report on marks. Why does it crash?"""


def average(marks):
    total = 0
    for mark in marks:
        total += mark
    return total / len(marks)


def best(marks):
    top = marks[0]
    for i in range(1, len(marks) + 1):
        if marks[i] > top:
            top = marks[i]
    return top


def report(name, marks):
    print(f"{name} averages {average(marks)}")
    print(f"{name}'s best mark is {best(marks)}")


report("Ada", [7, 9, 8])
report("Alan", [6, 5, 10])
assert best([6, 5, 10]) == 10
assert best([9, 8]) == 9
