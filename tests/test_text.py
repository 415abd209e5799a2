from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from council_tui.common.text import clean_lines, markdown_table, one_line

ANYTHING = st.text(st.characters(exclude_categories=()) | st.sampled_from("\x1b[m|*_`<>&\\\r\n\ud83d"))


def test_a_pasted_log_loses_its_colour_codes_whole():
    assert clean_lines("\x1b[1;32mPASS\x1b[0m\x1b[K\r\nlist[0]") == "PASS\nlist[0]"


@given(ANYTHING)
def test_clean_text_can_be_encoded_and_cannot_drive_a_terminal(text):
    cleaned = clean_lines(text).encode().decode()
    assert not [each for each in cleaned if (each < " " or "\x7f" <= each <= "\x9f") and each not in "\n\t"]


@given(ANYTHING)
def test_a_table_cell_reads_back_as_it_was_given(text):
    tokens = MarkdownIt().enable("table").parse(markdown_table(["Head"], [[text]]))
    cell = [token for token in tokens if token.type == "inline"][-1]
    assert "".join(child.content for child in cell.children).strip() == one_line(text).strip()
