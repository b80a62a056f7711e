"""The guardian's own process. It starts with nearly every command, so it imports little."""

import json


def main() -> None:
    left: set[int | str] = set()
    with open(0, "rb") as messages:
        for line in messages:
            what, guarded = json.loads(line)
            (left.add if guarded else left.discard)(what)
    if not left:
        return

    import shutil

    from scrubjay.processes.family import Family

    for pid in (what for what in left if isinstance(what, int)):
        Family(pid).kill()
    for folder in (what for what in left if isinstance(what, str)):
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
