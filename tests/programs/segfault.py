"""The steps before a crash of the interpreter are kept."""
import ctypes
import resource

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
total = 0
for n in range(1000):
    total += n
print(total, flush=True)
ctypes.string_at(0)
