import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.engine.convergence.positions import can_answer, position_of, stated_position


@pytest.mark.parametrize(
    "ending",
    [
        "Position: Use Postgres",
        "position: Use Postgres",
        "POSITION : Use Postgres",
        "**Position:** Use Postgres",
        "**Position**: Use Postgres",
        "**Position: Use Postgres**",
        "Position: **Use Postgres**",
        "__Position:__ Use Postgres",
        "*Position: Use Postgres*",
        "`Position: Use Postgres`",
        "<b>Position:</b> Use Postgres",
        "### Position: Use Postgres",
        "## Position\n\nUse Postgres",
        "**Final Position:**\n- Use Postgres",
        "## Final position\nPosition: Use Postgres",
        "- Position: Use Postgres",
        "3. **Position:** Use Postgres",
        "✅ Position: Use Postgres",
        "> Position: Use Postgres",
        "My final position is: Use Postgres",
        "Position (revised): Use Postgres",
        "Position — Use Postgres",
        "Position → Use Postgres",
        "**Round 2 position:** Use Postgres",
        "Position [updated]: Use Postgres",
        "Position: (Revised) Use Postgres",
        "Position: Updated: Use Postgres",
        "Position: Use Postgres (Confidence: high)",
        "Position: Use Postgres<|im_end|>",
        "### Position\n---\nUse Postgres",
        "Position：Use Postgres",
        "立场：Use Postgres",
        "**最终立场**：Use Postgres",
        "Mein Standpunkt: Use Postgres",
        "Posición final: Use Postgres",
        'Position: "Use Postgres"',
        '"Position: Use Postgres"',
        'Position: Use Postgres "',
        "Position: [Use Postgres]",
        "Position: Position: Use Postgres",
        "Position: Use Postgres (unchanged)",
        "Position: Use Postgres\r\n\r\nLet me know if you want more.",
        "**Position: Use Postgres** — let me know what you think!",
        "That settles it. Position: Use Postgres",
        "That settles it, so Position: Use Postgres",
        "That settles it **Position:** Use Postgres",
        "Position: DynamoDB\nOn second thoughts, no.\nPosition: Use Postgres",
        "Position: Use Postgres\n```\nPosition: DynamoDB\n```",
        "Position: Use Postgres\n> Position: DynamoDB",
        "Position: Use Postgres\n\nDebater B wrote:\nPosition: DynamoDB",
        "Position: Use Postgres\nDebater B's position: DynamoDB",
        "Position: Use Postgres\n\n.box {\n  position: absolute;\n}",
        "I now agree with Debater B:\nPosition: Use Postgres",
        "Position: I agree with Debater B: Use Postgres",
        "Position: Same as before — Use Postgres",
    ],
)
def test_the_line_is_found_as_models_write_it(ending):
    assert position_of(f"The team knows SQL.\n\n{ending}") == "Use Postgres"


@pytest.mark.parametrize(
    "value",
    [
        "Option B",
        "B",
        "A",
        "No.",
        "Yes, I agree with the plan",
        "None",
        "Before",
        "-5",
        "0",
        "< 5 ms",
        "2**10",
        "C#",
        "Support option B",
        "Keep the price unchanged",
        "Change, because the old one leaks",
        "Postgres (only if writes stay low)",
        "应该用 Postgres。",
    ],
)
def test_a_real_position_is_kept_whole(value):
    assert position_of(f"Position: {value}") == value


@pytest.mark.parametrize(
    "value",
    [
        "",
        "...",
        "…",
        "<your position>",
        "[your position here]",
        "{position}",
        "Position X",
        "N/A",
        "unchanged",
        "(unchanged)",
        "**Unchanged.**",
        "Same as before",
        "Unchanged from round 1",
        "I stand by my previous position.",
        "I agree",
        "I agree with B",
        "I agree with Debater B.",
        "I now agree with Debaters A and C",
        "I agree with Debater B's position, because it is better argued",
        "I agree with Debater B, who makes a strong case",
        "I agree with Debater B's excellent analysis",
        "Same as Debater A",
        "Debater B is right",
        "I disagree with Debater A",
        "同意辩手B的观点",
        "Ich stimme Debattant B zu",
    ],
)
def test_a_placeholder_or_a_bare_reference_is_no_position(value):
    assert position_of(f"Position: Postgres\nHowever.\nPosition: {value}") is None
    assert stated_position(value) is None


@pytest.mark.parametrize(
    "reply",
    [
        "Use Postgres.",
        "Composition: mostly water",
        "The position of the team is unclear.",
        "```css\nposition: absolute;\n```",
        "~~~\nPosition: DynamoDB",
        'Debater A said "It scales. Position: DynamoDB" and I doubt it.',
        "Debater A: It scales. Position: DynamoDB",
        "Debater A wrote:\n> Position: DynamoDB",
        "**Debater A**\nPosition: DynamoDB",
        "> Position: DynamoDB\n\nI doubt that.",
        "I reject Debater A's position: DynamoDB costs too much.",
    ],
)
def test_a_reply_without_a_line_of_its_own_has_no_position(reply):
    assert position_of(reply) is None


@pytest.mark.parametrize(
    "reply",
    [
        "Use Postgres",
        "Position: Use Postgres",
        '"Use Postgres"',
        "**Use Postgres**",
        "Sure! Here is my position:\n\nUse Postgres",
        "My position is that Use Postgres",
        "```\nPosition: Use Postgres\n```",
    ],
)
def test_the_follow_up_needs_no_label(reply):
    assert stated_position(reply) == "Use Postgres"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Sure!",
        "Which position do you mean?",
        "It depends.",
        "I am not sure.",
        "I have no position.",
        "Both have pros and cons.",
        "I'm sorry, I can't do that.",
        "1. Redis\n2. Kafka",
        "so " * 200,
    ],
)
def test_a_follow_up_that_dodges_has_no_position(reply):
    assert stated_position(reply) is None


@pytest.mark.parametrize(
    ("reply", "position"),
    [
        ("Position:\n- Use Postgres\n- Only if it is cheap\nThanks.", "Use Postgres; Only if it is cheap"),
        ("Position: Use Postgres\nunless writes grow.\nthanks", "Use Postgres unless writes grow."),
        ("Position: Use Postgres\nconfidence: high", "Use Postgres"),
    ],
)
def test_a_position_on_several_lines_is_read_to_its_end(reply, position):
    assert position_of(reply) == position


@pytest.mark.parametrize(
    ("question", "wants_a_number"),
    [
        ("How many planets are there?", True),
        ("What is 2 + 2?", True),
        ("Name the smallest prime.", True),
        ("需要几台服务器？", True),
        ("Which is better, Vue or React?", False),
        ("How should we deploy?", False),
        ("Should we hire her?", False),
    ],
)
def test_a_lone_digit_answers_only_a_question_of_number(question, wants_a_number):
    assert can_answer("1", question) is wants_a_number
    assert can_answer("Use Vue 3", question)


PIECES = [
    "Position",
    ":",
    "**",
    "\n",
    " ",
    "```",
    ">",
    '"',
    "Debater B",
    "agree",
    "Postgres",
    "\x1b",
    ".",
    "(",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_a_position_is_one_clean_line(reply):
    for position in (position_of(reply), stated_position(reply)):
        assert position is None or (
            position and position == " ".join(position.split()) and "\x1b" not in position
        )


def test_dissent_is_not_cut_from_the_claim_that_it_rejects():
    value = "I disagree with Debater A that we should use Postgres"
    assert position_of(f"Position: {value}") == value
