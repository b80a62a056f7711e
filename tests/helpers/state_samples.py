"""Programs for the panes that show a state."""

CHAIN = """
class Node:
    def __init__(self, value, rest):
        self.value = value
        self.rest = rest

head = None
for i in range(4):
    head = Node(i, head)
row = [0, 0]
grid = [row, row]
row[1] = 7
done = True
"""
