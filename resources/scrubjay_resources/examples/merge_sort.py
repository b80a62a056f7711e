"""Sorts by halves. The timeline shows how."""


def merge(left, right):
    merged = []
    while left and right:
        if left[0] <= right[0]:
            merged.append(left.pop(0))
        else:
            merged.append(right.pop(0))
    return merged + left + right


def merge_sort(items):
    if len(items) <= 1:
        return items
    middle = len(items) // 2
    left = merge_sort(items[:middle])
    right = merge_sort(items[middle:])
    return merge(left, right)


numbers = [38, 27, 43, 3, 9, 82, 10, 15]
print("before", numbers)
print("after ", merge_sort(numbers))
