"""Methods of C classes are looked up without calling them, or crashing."""
import asyncio


async def main():
    for task in asyncio.all_tasks():
        print(len(task.get_stack(limit=1)))


asyncio.run(main())
