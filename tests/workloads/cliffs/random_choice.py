import sys
N = int(sys.argv[1])
import random
rows = [{"id": i} for i in range(400)]
for i in range(N):
    row = random.choice(rows)
