import sys
N = int(sys.argv[1])
data = bytearray()
for i in range(N):
    data.append(i % 256)
