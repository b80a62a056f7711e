import asyncio, decimal
log = []
price = decimal.Decimal("9.50")
text = "x" * 2001
text += "y"
async def main():
    log.append("late")
asyncio.run(main())
end = 1
