import sys
N = int(sys.argv[1])
from collections import OrderedDict
cache = OrderedDict.fromkeys(range(3000))
for i in range(N):
    cache.move_to_end(i + 1500)
    cache.pop(i, None)
    cache[i + 3000] = i
    cache.setdefault(i + 1501)
