import sys
N = int(sys.argv[1])
import asyncio
async def work(n):
    await asyncio.sleep(0)
    return n
async def main():
    await asyncio.gather(*map(work, range(N // 10)))
asyncio.run(main())
