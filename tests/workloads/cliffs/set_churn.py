import sys
N = int(sys.argv[1])
live = set(range(5000))
for i in range(N):
    live.discard(i)
    live.add(i + 5000)
