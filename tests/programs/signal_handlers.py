"""A handler's exception can arrive at any moment, and is the program's to catch."""
import signal
import traceback


class TooSlow(Exception):
    pass


def ring(number, frame):
    raise TooSlow


signal.signal(signal.SIGALRM, ring)
for _ in range(5):
    items = []
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        while True:
            items.append(len(items))
            del items[:-3]
    except TooSlow as error:
        print([entry.name for entry in traceback.extract_tb(error.__traceback__)])
after = "still recorded"
print(after)
