"""A law: a variation that is parsed by its function alone is the same as the whole file parsed."""

import ast

from scrubjay.assistant.edits.catalog import small_edits
from scrubjay.assistant.expectations.variations import RecordedProgram, Variation, VariedProgram
from scrubjay.source.parsing import parse_quietly

SOURCE = """
class Tally:
    @staticmethod
    def count(words, start=0):
        seen = {}
        def note(word):
            seen[word] = seen.get(word, start) + 1
        for word in words:
            note(word)
        return seen
    def other(self):
        return 1
total = Tally.count("aab")
"""


def test_each_function_is_as_in_the_whole_edited_file(record_source):
    recording = record_source(SOURCE)
    file, base = recording.main_file, RecordedProgram(recording)
    checked = 0
    for edit in list(small_edits(base.sources[file], range(1, 13), {}))[::5]:
        variation = Variation(base, file, edit)
        if (tree := parse_quietly(variation.text)) and variation.function:
            name = variation.function.name
            whole = next(n for n in ast.walk(tree) if getattr(n, "name", "") == name)
            routines = VariedProgram(variation).outline(file).routines.values()
            found = [each for each in routines if each.qualified_name == f"Tally.{name}"]
            assert [ast.dump(each.node) for each in found] == [ast.dump(whole)], edit
            checked += 1
    assert checked > 50
