"""Text and bytes come out in Python's own order, and a stream's errors are its own."""
import sys
import warnings

print("text")
sys.stdout.buffer.write(b"bytes\n")
sys.stdout.writelines(["one\n", "two\n"])
print("pattern", "\d", type(sys.stdout).__name__, file=sys.stderr)


class Console:
    say = sys.stdout.write


class Text(str):
    def __len__(self):
        print("measured")
        return 0


Console().say(Text("kept in a class\n"))
warnings.warn("careful")
sys.stdout.write(3)
