import sys
N = int(sys.argv[1])
def find(table, key):
    return table[key]
for i in range(N):
    try:
        find({}, i)
    except KeyError:
        pass
