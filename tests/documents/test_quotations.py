import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.documents.document import Document
from council_tui.documents.quotations import Quotation, check_quotations

PAPER = Document(
    "paper.pdf",
    (
        "The coun-\ncil’s ﬁrst ﬁnding is a well-\nknown one: the eﬀect is insigniﬁcant.\n"
        "Accuracy rose by 1.5% over 12,000 trials, and the bias was −0.3 at p < 0.05.\n"
        "We can’t say that Erd˝os was na¨ıve. Doses of 2–5 mg were given for 15 days.\n"
        "Over the years the method has been applied to many\n1 A footnote about funding.\n1",
        "Journal of Examples, volume 4\ndifferent kinds of problem. They call it “the long tail” of errors.\n"
        "The second column of this page carries on a\n∗ Both authors contributed equally to this.\n"
        "sentence that a footnote interrupted.\nIt works.\n"
        "It is slow and it is costly to run.\nWe like it a lot.",
        "",
        "模型在测试集上的准确率\n达到了百分之九十五，超过了基线。",
    ),
)


def statuses(answer, *documents):
    return [quotation.status for quotation in check_quotations(answer, documents or [PAPER])]


def test_a_quotation_is_found_on_its_page_found_elsewhere_or_not_found():
    answer = '"Accuracy rose by 1.5%" (p. 1), "different kinds of problem" (p. 1), "pigs can fly" (p. 2).'
    checked = check_quotations(answer, [PAPER])
    assert checked == [
        Quotation("Accuracy rose by 1.5%", 1, "found", 1, "paper.pdf"),
        Quotation("different kinds of problem", 1, "elsewhere", 2, "paper.pdf"),
        Quotation("pigs can fly", 2, "missing"),
    ]
    assert [quotation.summary for quotation in checked] == [
        "“Accuracy rose by 1.5%” found on p. 1 of paper.pdf",
        "“different kinds of problem” found on p. 2 of paper.pdf, not where cited (p. 1)",
        "“pigs can fly” not found (cited as p. 2)",
    ]


@pytest.mark.parametrize(
    "answer",
    [
        '"The council\'s first finding is a well-known one" (p. 1)',
        "“THE   COUNCIL’S **first** _finding_” [p. 1]",
        '"The council\'s first finding … the effect is insignificant" (page 1)',
        '"...first finding [...] the effect is insignificant." (p.1)',
        '"[T]he effect is insignificant" (p. 1)',
        '"Accuracy [of the model] rose by 1.5 %" (p. 1)',
        '"over 12000 trials, and the bias was -0.3 at p<0.05" (p. 1)',
        '"We can\'t say that Erdős was naïve" (p. 1)',
        '"Doses of 2-5 mg" (pp. 1-2)',
        '"has been applied to many different kinds of problem" (p. 1)',
        '"has been applied to many different kinds of problem" (p. 2)',
        '"carries on a sentence that a footnote interrupted" (p. 2)',
        "\"They call it 'the long tail' of errors\" (p. 2)",
        "“They call it “the long tail” of errors” (p. 2)",
        '"They call it \\"the long tail\\" of errors" (p. 2)',
        '"They call it "the long tail" of errors" (p. 2)',
        '> The authors admit that "it is slow and it is costly" (p. 2)',
        "‘The council’s first finding’ (p. 1)",
        "「测试集上的准确率达到了百分之九十五」（第4页）",
        'On page 2, the authors say that "it is slow and it is costly".',
        'They say "it is slow and it is costly", as page 2 shows.',
        '**"it is slow and it is costly"** (paper.pdf, p. 2)',
        "> It is slow and it is\n> costly to run. (p. 2)",
        '> "It is slow and it is costly to run."\n> — page 2',
        "Page 2 says:\n\n> It is slow and it is costly to run.",
        "> It is slow and it is costly to run.\n\n(p. 2)",
        'A 12" pipe is long, but "it is slow and it is costly" (p. 2).',
    ],
)
def test_typesetting_and_style_never_hide_a_true_quotation(answer):
    [quotation] = check_quotations(answer, [PAPER])
    assert quotation.status == "found"
    assert quotation.cited_page


@pytest.mark.parametrize(
    "text",
    [
        "Accuracy rose by 15%",
        "Accuracy rose by 1",
        "Accuracy fell by 1.5%",
        "5% over 12,000 trials",
        "over 1,200 trials",
        "the bias was 0.3",
        "at p > 0.05",
        "Doses of 25 mg",
        "Doses of 2.5 mg",
        "the effect is significant",
        "significant. Accuracy rose",
        "We can say that",
        "the effect is insignificant … first finding",
        "applied to many kinds of problem",
        "It works. We like it a lot.",
        "准确率达到了百分之九十六",
    ],
)
def test_a_changed_word_number_or_order_is_not_found(text):
    assert statuses(f'"{text}" (p. 1)') == ["missing"]


@pytest.mark.parametrize(
    "answer",
    [
        'This so-called "breakthrough" is "very novel", they claim on page 2.',
        'Run `print("one two three four five six")` first.',
        '```python\nprint("one two three four five six")\n```',
        '~~~\n> one two three four five six\n"one two three four five six"',
        "It's the authors' view that we shouldn't trust the others' work (p. 2).",
        "> **Note:** this is only my own advice to you.",
        '"…" (p. 1)',
    ],
)
def test_scare_quotes_code_and_apostrophes_are_no_quotations(answer):
    assert statuses(answer) == []


def test_a_long_quotation_without_a_page_is_checked_too():
    answer = '"it is slow and it is costly" but "it is fast and it is cheap" at p99'
    assert [(q.status, q.cited_page, q.page) for q in check_quotations(answer, [PAPER])] == [
        ("found", None, 2),
        ("missing", None, None),
    ]


def test_quoting_the_question_is_no_claim_about_the_document():
    answer = 'You ask "is the method worth its cost?" No.'
    assert check_quotations(answer, [PAPER], "So, is the method\nworth its cost?") == []


def test_a_quotation_credited_to_the_wrong_document_is_found_elsewhere():
    one, other = Document("a.pdf", ("red apples grow here",)), Document("data.pdf", ("blue whales swim",))
    assert statuses('"red apples grow" (data.pdf, p. 1)', one, other) == ["elsewhere"]
    assert statuses('"blue whales swim" (p. 1)', one, other) == ["found"]


def test_a_scanned_page_that_the_seat_could_see_is_not_held_against_it():
    answer = '"words in the picture" (p. 3)'
    assert statuses(answer) == ["missing"]
    assert statuses(answer, Document(PAPER.name, PAPER.pages, pdf=b"%PDF")) == []


WORDS = st.lists(
    st.sampled_from(
        ["office", "Flow", "model,", "rose", "3.5", "-2", "1,000", "naïve", "of", "(a)", "end.", "it's"]
    ),
    min_size=6,
    max_size=60,
)


@given(WORDS, st.data(), st.integers(12, 60))
def test_any_run_of_words_is_found_however_it_is_wrapped_and_paged(words, data, width):
    lines = textwrap.wrap(" ".join(words).replace("ffi", "ﬃ"), width, break_on_hyphens=False)
    turn = data.draw(st.integers(0, len(lines)))
    document = Document("d", ("\n".join([*lines[:turn], "Page 1"]), "\n".join(["Header", *lines[turn:]])))
    start = data.draw(st.integers(0, len(words) - 5))
    run = words[start : data.draw(st.integers(start + 5, len(words)))]
    assert statuses(f"“{' '.join(run)}” (pp. 1-2)", document) == ["found"]
    run.insert(data.draw(st.integers(0, len(run))), "never")
    assert statuses(f"“{' '.join(run)}” (pp. 1-2)", document) == ["missing"]


@given(
    st.lists(
        st.sampled_from([*"\"“”'`>\n[]…", " (p. 1)", " (p. 0)", " p. 99999", "a b c "]) | st.text(max_size=4)
    )
)
def test_any_answer_gives_summaries_of_one_line(pieces):
    for quotation in check_quotations("".join(pieces), [PAPER]):
        assert len(quotation.summary.splitlines()) == 1
        assert "\x1b" not in quotation.summary
