"""A search tree. Watch it grow in Objects."""


class Node:
    def __init__(self, key):
        self.key = key
        self.left = None
        self.right = None


def insert(node, key):
    if node is None:
        return Node(key)
    if key < node.key:
        node.left = insert(node.left, key)
    else:
        node.right = insert(node.right, key)
    return node


def in_order(node):
    if node is None:
        return []
    smaller = in_order(node.left)
    larger = in_order(node.right)
    return smaller + [node.key] + larger


root = None
for key in [5, 2, 8, 1, 3, 9]:
    root = insert(root, key)
print(in_order(root))
