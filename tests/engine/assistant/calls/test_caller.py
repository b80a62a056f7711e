from scrubjay.assistant.calls.messages import ExampleCall


def test_a_call_that_ends_the_process_is_the_one_blamed(caller):
    text = "import os\ndef f(n):\n    return n or os._exit(1)"
    seen = caller.observe(text, [ExampleCall("f", f"[{n}]", "1") for n in (1, 0, 1)])
    assert [one.right for one in seen] == [True, False]


def test_a_list_that_holds_itself_is_a_wrong_result_like_any_other(caller):
    text = (
        "def f(n):\n    out = []\n    for _ in range(n):\n        out.append(out)\n    return out"
    )
    (seen,) = caller.observe(text, [ExampleCall("f", "[9]", "[]")])
    assert (seen.raises, seen.returns) == (None, repr(["…"] * 9))
