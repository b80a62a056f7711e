"""An object keeps its identity in the recording, and still dies on time."""

from tests.helpers.recorder_checks.pythons import every_python


def printed(recording):
    return "".join(piece.text for piece in recording.output).split()


@every_python
def test_an_object_that_a_library_kept_is_the_same_object(record_source, python):
    recording = record_source(
        """
        import queue
        class Job:
            def __init__(self, log):
                self.log = log
        def put(log):
            job = Job(log)
            jobs.put(job)
        def get():
            job = jobs.get()
            return job
        jobs = queue.SimpleQueue()
        put([])
        get()
        jobs = queue.Queue()
        put(iter([]))
        get()
        """,
        python=python,
    )
    ends = [s for s in recording.steps() if s.event == "return" and s.function in ("put", "get")]
    first, same, second, same_again = (recording.state(s.index).lookup("job") for s in ends)
    assert first == same != second == same_again


@every_python
def test_a_weak_reference_made_later_is_cleared_on_time(record_source, python):
    recording = record_source(
        """
        import weakref
        class Plain:
            pass
        for _ in range(600): pass
        holder = {"deep": [Plain()]}
        watch = weakref.ref(holder["deep"][0])
        holder = None
        print(watch() is None)
        """,
        python=python,
    )
    assert printed(recording) == ["True"]


def test_a_finalizer_inside_a_container_has_steps(record_source):
    recording = record_source(
        """
        class Noisy:
            def __del__(self):
                print("gone")
        box = [[Noisy()]]
        box = None
        print("after")
        """
    )
    assert printed(recording) == ["gone", "after"]
    assert "__del__" in {step.function for step in recording.steps()}


def test_objects_stay_true_over_many_generations(record_source):
    recording = record_source(
        """
        def main():
            kept = [[0]]
            for n in range(12000):
                passing = [n, [n]]
            kept[0].append(passing[1])
            return kept
        result = main()
        """
    )
    assert recording.state(len(recording) - 1).locals()["result"] == "[[0, [11999]]]"
