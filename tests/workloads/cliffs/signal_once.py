import sys
N = int(sys.argv[1])
import signal
signal.signal(signal.SIGINT, lambda *_: None)
rows = [{"id": i} for i in range(400)]
t = 0
for i in range(N):
    t += i
