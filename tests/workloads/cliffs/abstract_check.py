import sys
N = int(sys.argv[1])
from collections.abc import Mapping
rows = [{"id": i} for i in range(400)]
def count():
    n = 0
    for i in range(N):
        n += isinstance(rows[i % 400], Mapping)
count()
