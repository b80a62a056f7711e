import sys
N = int(sys.argv[1])
import logging, os
logging.basicConfig(filename=os.devnull, level=logging.INFO)
log = logging.getLogger("s")
rows = [{"id": i} for i in range(400)]
for i in range(N):
    log.info("row %d", i)
