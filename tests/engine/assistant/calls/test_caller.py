from scrubjay.assistant.calls.messages import ExampleCall


def test_a_call_that_ends_the_process_is_the_one_blamed(caller):
    text = "import os\ndef f(n):\n    return n or os._exit(1)"
    seen = caller.observe(text, [ExampleCall("f", f"[{n}]", "1") for n in (1, 0, 1)])
    assert [one.right for one in seen] == [True, False]
