"""Files in the encodings that editors save, and the width of text."""

import pytest

from mam_invoke.system import text

ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_file_is_read_and_edited_in_its_own_encoding(encoding, mark):
    saved = f"{mark}a: 한글\r\nb".encode(encoding)
    assert text.decode(saved) == "a: 한글\nb"
    assert text.encode_like(saved, text.decode_exactly(saved)) == saved
    assert text.appended(saved, "c\n") == saved + "\r\nc\r\n".encode(encoding)


def test_adding_a_line_keeps_bytes_that_are_not_utf_8():
    assert text.appended(b"# caf\xe9\n", "x\n") == b"# caf\xe9\nx\n"


@pytest.mark.parametrize(("shown", "columns"), [("ab", 2), ("한글", 4), ("ที่นี่", 2), ("🙂", 2)])
def test_width(shown, columns):
    assert text.width(shown) == columns
