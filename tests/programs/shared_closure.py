"""Threads that share a closure variable under a lock lose no update."""
import sys
import threading

sys.setswitchinterval(1e-5)


def main():
    total, lock = 0, threading.Lock()

    def work():
        nonlocal total
        for _ in range(300):
            with lock:
                total += 1

    workers = [threading.Thread(target=work) for _ in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    print(total)


main()
