import sys
N = int(sys.argv[1])
import bisect
xs = list(range(0, 60000, 10))
for i in range(N):
    bisect.insort(xs, i * 7919 % 60000)
    del xs[i % 5000]
