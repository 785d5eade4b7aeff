import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aerotrack.core.errors import InputError
from aerotrack.io.tables.boxes import read_boxes

CLEAN = "1012.5,20,30,40\nNaN,NaN,NaN,NaN\n-3,21.25,31,41\n"
BOXES = [[1012.5, 20, 30, 40], [np.nan] * 4, [-3, 21.25, 31, 41]]
FORMS = {
    "clean": CLEAN,
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
    "old Mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": "  " + CLEAN.replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.split()),
    "title and header": "Flight 2, 2024\n\nX,Y,Width,Height\n" + CLEAN.lower(),
    "comment": "# boxes\n" + CLEAN + "# end",
    "header from NumPy": "# x y w h\n" + CLEAN.replace(",", " "),
    "header after a lead": "# Columns: x, y, width, height\n" + CLEAN.replace(",", " "),
    "sentence with names in it": "# the box as x y w h in pixels\n" + CLEAN.replace(",", "\t"),
    "quoted and grouped": '"1,012.5","20","30","40"\n#N/A,#N/A,#N/A,#N/A\n\N{MINUS SIGN}3,2.125E+01,31,41',
    "corners": "x1,y1,x2,y2\n1012.5,20,1042.5,60\nnan,nan,nan,nan\n-3,21.25,28,62.25",
    "centres": "X center (px),Y center (px),Width,Height\n1027.5,40,30,40\nnan,nan,nan,nan\n12.5,41.75,31,41",
    "named columns": "frame,h,w,x,y,state\n0,40,30,1012.5,20,ok\n1,nan,nan,nan,nan,\n2,41,31,-3,21.25,ok",
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("numbers") / "boxes.txt"

    def read_boxes_from(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_boxes(path)

    return read_boxes_from


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_boxes(read, form):
    np.testing.assert_array_equal(read(FORMS[form]), BOXES)


def test_unicode_is_read_and_other_encodings_are_named(read):
    np.testing.assert_array_equal(read("Vol d'été\n" + CLEAN, "utf-16"), BOXES)
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read("Vol d'été\n" + CLEAN, "cp1252")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no numbers"), ("1,2,3,4\n1,2,3\n1,2,3,4,5", "line 1"), ("1,2,3,4\n1,x,3,4", "line 2: 'x'"),
     ("1,x,3,4\n1,2,3,4", "line 1: 'x'"), ("1,2,3,4\n1,,3,4", "line 2: value 2"), ("1,2,3,4,5", "5 columns"),
     ("#VALUE!,2,3,4\n1,2,3,4", "line 1"),
     ("1,234;5;6;7", "ambiguous"), ("a,b,c,d\n1,2,3,4", "'a', 'b'"), (".1,.2,.1,.1", "shares"),
     ("frame,x,y,w,h\n2,1,2,3,4\n1,1,2,3,4", "in order")],
)  # fmt: skip
def test_what_is_unclear_is_named(read, text, cause):
    with pytest.raises(InputError, match=f"boxes.txt.*{cause}"):
        read(text)


@given(st.lists(st.lists(st.floats(-1e9, 1e9), min_size=4, max_size=4), min_size=1), st.sampled_from(",;\t "))
def test_any_numbers_come_back_exactly(read, rows, separator):
    rows = [[5.0, 5.0, 9.0, 9.0], *rows]  # Boxes that all lie within one pixel are taken for shares of the frame.
    assert read("\n".join(separator.join(map(repr, row)) for row in rows)).tolist() == rows


@given(st.text('0123456789,,,.;\t \n\n\r"-eNax\0#'))
def test_any_text_gives_boxes_or_a_clear_error(read, text):
    """Whatever follows two good rows, they are read as they stand, or the file is named."""
    try:
        boxes = read("10,20,30,40\n50,60,70,80\n" + text)
    except InputError as error:
        message = str(error)
    else:
        assert boxes[:2].tolist() == [[10, 20, 30, 40], [50, 60, 70, 80]]
        return
    assert "boxes.txt" in message
    assert text.strip(", \t\r\n")
