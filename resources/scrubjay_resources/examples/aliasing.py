"""One move changes three rows. Objects shows why."""


def new_board(size):
    row = ["."] * size
    return [row] * size


def show(board):
    for row in board:
        print(" ".join(row))


board = new_board(3)
board[0][1] = "X"
show(board)
