from scrubjay.assistant.fixing.goals.goal import Goal
from scrubjay.assistant.fixing.goals.launch import launch_for


def test_windows_launcher_stands_for_the_programs_python(tmp_path):
    launch = launch_for(Goal(tmp_path / "shop.py", test="py -m pytest -q"))
    assert launch.python and (launch.module, launch.words) == ("pytest", ("-q",))
