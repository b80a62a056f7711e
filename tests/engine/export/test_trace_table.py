import csv
import io

from scrubjay.export.extract import Extract
from scrubjay.export.spreadsheet import csv_bytes
from scrubjay.export.trace_table import trace_table
from tests.helpers.export_samples import PROGRAM


def cells(rows):
    return list(csv.reader(io.StringIO(csv_bytes(rows).decode("utf-8-sig"), newline="")))


def test_a_trace_table_has_each_line_with_the_values_that_it_left(record_source):
    table = trace_table(record_source(PROGRAM), Extract(columns=("total", "n")))
    rows = cells(table.cells())
    assert rows[0] == ["Step", "File", "Function", "Line", "Source", "total", "n", "Output"]
    assert [row[3:] for row in rows[5:9]] == [
        ["6", "total += double(i + 1)", "0", "", ""],
        ["2", "return 2 * n", "", "1", ""],
        ["6", "total += double(i + 1)", "2", "", ""],
        ["7", 'print("<b>", total)', "2", "", "<b> 2"],
    ]
    assert [row.change("total") for row in table.rows if row.change("total")] == ["0", "2", "6"]


def test_a_programs_text_is_never_a_formula():
    typed = ["=1+1", "+1", "-x", "@a", "\t=1", " =1", "-5", "-0.5", "a;=1", "é\n\0"]
    shown = ["'=1+1", "'+1", "'-x", "'@a", "'\t=1", "' =1", "-5", "-0.5", "a;=1", "é\n\\x00"]
    assert cells([typed]) == [shown]
