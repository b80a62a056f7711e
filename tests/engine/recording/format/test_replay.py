def test_a_field_is_followed_while_others_are_added_beside_the_items(record_source):
    recording = record_source(
        """
        class Path(tuple):
            pass
        path = Path(["a"])
        path.parent = 1
        path.name = "x"
        path.parent = 2
        print(path)
        """
    )
    path = recording.state(len(recording) - 1).frame.variables["path"]
    assert [recording.step(at - 1).line for at in recording.changes(path.number, "name")][-1] == 5
