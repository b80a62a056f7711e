"""A comprehension's variable neither hides nor changes the global of the same name."""
n = "global"
rows = [[n for n in range(size)] for size in range(3)]
lengths = {len(row): row for row in rows}


class Table:
    width = 2
    cells = [column for column in range(width)]


print(n, rows, lengths, Table.cells, "size" in globals())
