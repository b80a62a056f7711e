import csv, io
from collections import Counter
from decimal import Decimal
price = Decimal("9.50")
counts = Counter()
rows = []
for row in csv.DictReader(io.StringIO("word\n" + "".join(map("w{0}\nthe\n".format, range(700))))):
    rows.append(row)
    counts.update([row["word"]])
seen = counts["the"]
assert counts["the"] == 1, counts["the"]
