import sys
N = int(sys.argv[1])
import queue
jobs = queue.Queue()
for i in range(N):
    jobs.put([i])
    if i % 2:
        job = jobs.get()
