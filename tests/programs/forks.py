"""A forked child runs unrecorded, and leaves the recording alone."""
import os
import subprocess
import sys

if hasattr(os, "fork"):
    child = os.fork()
    if child == 0:
        total = sum(n for n in range(5000))
        print("child", total)
        sys.exit(4)
    print("status", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
subprocess.run([sys.executable, "-c", "import sys; print(sys.gettrace(), 'sitecustomize' in sys.modules)"])
print(sorted(name for name in os.environ if name.startswith(("PYTHON", "SCRUBJAY"))))
