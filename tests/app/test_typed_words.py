import pytest

from scrubjay.errors import ScrubjayError
from scrubjay_app.typed_words import split_words


def test_a_backslash_escapes_except_on_windows():
    assert split_words(r"a\ b 'c d' #e", windows=False) == ("a b", "c d", "#e")
    assert split_words(r'C:\in.txt "D:\a b"', windows=True) == (r"C:\in.txt", r"D:\a b")


def test_an_open_quotation_is_refused():
    with pytest.raises(ScrubjayError, match="not closed"):
        split_words("a 'b")
