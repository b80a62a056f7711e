"""Programs that the tests of several panes open."""

PROGRAM = """
def fee(amount):
    return amount // 10

total = 25
for price in [10, 20, 30]:
    total -= price + fee(price)
    print("left:", total)
if total > 0:
    print("in credit")
done = True
"""
