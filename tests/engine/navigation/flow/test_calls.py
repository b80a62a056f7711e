from scrubjay.navigation.flow.calls import CallTree


def test_the_call_tree_holds_every_call_once_under_its_caller(sample):
    tree, seen = CallTree(sample), []

    def walk(call, path):
        children = tree.children(call)
        assert call is None or tree.has_children(call) == bool(children)
        assert (
            tree.children(call, 1) + tree.children(call, after=(children or [None])[0]) == children
        )
        for child in children:
            seen.append(child.start)
            assert tree.path(child.start) == tree.path(child.end) == [*path, child]
            walk(child, [*path, child])

    walk(None, [])
    assert sorted(seen) == [step.index for step in sample.steps() if step.event == "call"]


def test_calls_are_labelled_with_their_arguments_and_results(record_source):
    tree = CallTree(
        record_source("""
        def half(n, *rest):
            return n / 2
        def pairs():
            yield 'a'
        half(3)
        list(pairs())
        half(None)
    """)
    )
    [root] = tree.children(None)
    assert tree.label(root) == "program.py"
    assert [(tree.label(call), tree.result(call)) for call in tree.children(root)] == [
        ("half(n=3, rest=())", "→ 1.5"),
        ("pairs()", "yielded 'a'"),
        ("pairs, resumed", "→ None"),
        ("half(n=None, rest=())", "raised TypeError"),
    ]
