from tests.helpers.lesson_tasks import recording, tasks

__all__ = [
    "recording",
    "tasks",
]
