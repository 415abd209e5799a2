import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from council_tui.ui.markdown import parser
from council_tui.ui.markdown.code_blocks import CodeBlock, code_blocks
from council_tui.ui.markdown.page import START, Page


def rows(page):
    return [row for _, row in page.window(START, 10**6)]


def finished(text, width=40, plain=False):
    page = Page(plain=plain)
    page.width = width
    page.update(text, live=False)
    return page


def lines(page):
    return ["".join(piece.text for piece in row).rstrip() for row in rows(page)]


def shown(text, width=40, plain=False):
    return lines(finished(text, width, plain))


def roles_of(word, page):
    return next(piece.roles.split() for row in rows(page) for piece in row if word in piece.text)


def streamed(text, sizes, width, plain=False):
    page, end = Page(plain=plain), 0
    page.width = width
    while end < len(text):
        end += sizes[end % len(sizes)]
        page.update(text[:end], live=True)
        rows(page)
    return page


@pytest.mark.parametrize(
    "text",
    [
        "Use list<int> or Map<K, V>",
        "<div>\n<b>hi</b>\n</div>",
        "<!-- a note -->",
        "done [/INST] and [bold]x[/bold]",
        "one\ntwo\nthree",
        "[1]: https://example.com/a",
        "<https://example.com> and snake_case_name",
        "2 * 3 * 4",
    ],
)
def test_text_that_only_looks_like_markup_is_shown_as_typed(text):
    assert shown(text, 60) == text.split("\n")


def test_headings_are_left_aligned_and_sit_on_their_text():
    assert shown("Intro\n# [/a/b]\n\nBody\n\nTitle\n=====\nMore") == [
        *("Intro", "", "[/a/b]", "Body", "", "Title", "More")
    ]


def test_lists_and_quotes_nest_and_hang():
    assert shown("- one two three four\n  - inner\n-\n\n> 9. nine\n> 10. ten\n>\n> after", 16) == [
        *("• one two three", "  four", "  ◦ inner", "•", ""),
        *("▎ 9. nine", "▎ 10. ten", "▎", "▎ after"),
    ]


def test_numbers_stay_as_typed_unless_they_repeat():
    assert shown("1. a\n1. b\n1. c") == ["1. a", "2. b", "3. c"]
    assert shown("2. a\n5. b") == ["2. a", "5. b"]


def test_links_and_images_show_their_addresses():
    assert shown("[docs](http://a.b/é) [x.y](x.y) ![cat](c.png)") == ["docs (http://a.b/é) x.y cat (c.png)"]


def test_emphasis_may_span_a_line_break():
    page = finished("**one\ntwo** `three` ~~four~~")
    assert lines(page) == ["one", "two three four"]
    assert [roles_of(word, page) for word in ("two", "three", "four")] == [["bold"], ["code"], ["strike"]]


def test_control_characters_never_reach_a_row():
    assert shown("a\x1b[2Jb&#13;c&#12;\x9bd\r\ne") == ["a[2Jbcd", "e"]


def test_code_is_highlighted_and_wraps_with_a_mark():
    page = finished("```python\ndef f():\n\treturn 'abcdefghijklmnop'\n```", 14)
    assert lines(page) == [" def f():", "     return", "↳'abcdefghijkl", "↳mnop'"]
    assert "keyword" in roles_of("return", page)


def test_a_long_docstring_is_a_string_to_its_end():
    page = finished('```python\nx = """\n' + "if text\n" * 60 + 'last"""\nwhile x: pass\n```')
    assert "string" in roles_of("last", page)
    assert "keyword" in roles_of("while", page)


def test_a_table_aligns_wraps_and_keeps_surplus_cells():
    assert shown("| Name | N |\n|---|--:|\n| one two three | 5 |\n| x | 100 |", 14) == [
        *("Name     │   N", "─────────┼────", "one two  │   5", "three    │", "x        │ 100")
    ]
    assert shown("| a | b |\n|-|-|\n| 1 | 2 | 3 |")[-1] == "1 │ 2 | 3"


def test_a_table_too_wide_for_the_pane_becomes_labelled_lines():
    text = "| Name | Kind | Note |\n|-|-|-|\n| Postgres | relational | dependable |"
    assert shown(text, 20)[-4:-1] == ["Name: Postgres", "Kind: relational", "Note: dependable"]


@pytest.mark.parametrize("width", [7, 21, 33])
def test_japanese_fills_an_odd_width_with_each_character_once(width):
    text = "".join(chr(0x3042 + n) for n in range(60))
    assert "".join(shown(text, width)) == text
    assert {cell_len(line) for line in shown(text, width)[:-1]} == {width - 1}


@pytest.mark.parametrize("before", [">" * 150, "- " * 80, "\u200d" * 500, "`" * 500 + "a`"])
def test_absurd_markup_loses_no_words(before):
    assert "".join(shown(f"{before} kept\n\nafter")).endswith("keptafter")


def test_plain_text_keeps_its_markup_and_indents():
    assert shown("# a **b**\n\n  - c", plain=True) == ["# a **b**", "", "  - c"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a **bol", "a bol"),
        ("a **bold*", "a bold"),
        ("a **", "a"),
        ("a `co", "a co"),
        ("2**3", "2**3"),
        ("a\n-", "a"),
    ],
)
def test_half_arrived_markup_does_not_flicker(text, expected):
    assert lines(streamed(text, [1], 40)) == [expected]


def test_code_blocks_come_without_their_list_indent():
    text = "1. Run:\n   ```Bash title=x\n   ls\n   \tcd\n   ```\n\n```\nopen"
    assert code_blocks(text) == [CodeBlock("bash", "ls\n\tcd"), CodeBlock("", "open")]


FRAGMENTS = [
    *("\n", "\n", "\n\n", "- ", "1. ", "2. ", "  ", "    ", "> ", "# ", "---", "===", "\t", "\\"),
    *(
        "```",
        "```python\n",
        '"""',
        "`",
        "**",
        "*",
        "_",
        "[a](b)",
        "[",
        "<b>",
        "&amp;",
        "| a | b |\n",
        "|-|-|\n",
    ),
    *("word ", "x", "日本語。", "👩‍👩‍👧", "é", "long **bold words** here " * 30, "汉字，" * 200),
]
soup = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)
chunk_sizes = st.lists(st.integers(1, 60), min_size=1, max_size=5)

BLOCKS = [
    "## A heading",
    "Some **bold** text\nand a second line",
    "- one\n  - inner `code`\n  - more\n\n- two\n  continued",
    "1. step\n   ```sh\n   ls\n\n   pwd\n   ```\n2. next",
    "1. a\n1. b\n1. c",
    "> quoted\n>\n> - item\n> - item",
    "```python\n" + "def f():\n    '''A\n    b'''\n\n" * 6 + "```",
    "| a | b |\n|---|:-:|\n| 1 | 2 |\n| a much longer cell | 3 |\n| 4 | 5 |",
    "an *endless* line of [words](here) " * 40,
    "没有空格的文字，" * 150,
    "---",
]


@given(soup, chunk_sizes, st.integers(2, 60), st.booleans())
@settings(max_examples=120)
def test_a_finished_reply_is_the_same_however_it_was_chunked(text, sizes, width, plain):
    page = streamed(text, [size * (1 + len(text) // 500) for size in sizes], width, plain)
    page.update(text, live=False)
    assert rows(page) == rows(finished(text, width, plain))


@given(st.lists(st.sampled_from(BLOCKS), max_size=5), chunk_sizes, st.integers(8, 60))
def test_whole_blocks_already_look_as_they_will_at_the_end(blocks, sizes, width):
    text = "\n\n".join(blocks) + "\n"
    assert rows(streamed(text, sizes, width)) == rows(finished(text, width))


@given(soup, st.integers(6, 60))
def test_no_row_is_wider_than_the_pane_and_no_word_is_lost(text, width):
    visible = shown(text, width)
    assert max(map(cell_len, visible), default=0) <= width
    outside_fence_lines = re.sub(r"```.*", "", text)
    assert "".join(visible).count("語") >= outside_fence_lines.count("語")


@pytest.mark.parametrize(
    ("start", "more"),
    [
        ("```python\n", "x = 1\n"),
        ("- a\n  ```\n", "  x = 1\n"),
        ("| a | b |\n|-|-|\n", "| 1 | 2 |\n"),
        ("", "- item\n"),
        ("- outer\n", "  - item\n\n"),
        ("", "> quoted\n"),
        ("", "a line\n"),
        ("", "**endless** words "),
    ],
)
def test_the_parser_is_given_no_more_as_the_reply_grows(start, more, monkeypatch):
    page, sizes = Page(), []
    for rules in (parser._parser().block, parser._parser().inline):

        def counting(source, *rest, parse=rules.parse):
            sizes.append(len(source))
            return parse(source, *rest)

        monkeypatch.setattr(rules, "parse", counting)
    for count in range(300):
        page.update(start + more * count, live=True)
        page.window(page.last_top(10), 10)
    assert 0 < max(sizes) < 500
