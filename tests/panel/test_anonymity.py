import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.engine.anonymity import without_self_identification
from council_tui.engine.events import Participant
from council_tui.engine.seats import Seat


def cleared(text, model="claude-sonnet-4-6", name=""):
    seat = Seat("host", model, name)
    return without_self_identification(
        text, Participant("p1", "host", model, seat.label, seat, "", "local", None)
    )


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("As Claude, I think B wins.", "I think B wins."),
        ("As Claude, an AI assistant made by Anthropic, my view is B.", "My view is B."),
        ("As Claude Sonnet 4.6, the best I can say is B.", "The best I can say is B."),
        ("B wins. Speaking as **GPT-5.4**, I'd test it.", "B wins. I'd test it."),
        ("However, as ChatGPT, I cannot browse.", "However, I cannot browse."),
        ("As an AI language model developed by OpenAI, I favour B.", "I favour B."),
        ("As Anthropic's AI assistant, I favour B.", "I favour B."),
        ("I am Qwen, created by Alibaba Cloud. B wins.", "B wins."),
        ("I am Qwen, a large-scale language model developed by Alibaba Cloud.\n\nB wins.", "B wins."),
        ("Hello! I’m Llama 3.2, and I think B wins.", "Hello! I think B wins."),
        ("I am Claude made by Anthropic and B wins.", "B wins."),
        ("I'm a helpful AI assistant named SmolLM, trained by Hugging Face. B wins.", "B wins."),
        ("My name is DeepSeek-V3. B wins.", "B wins."),
        ("B wins. I was trained by Google, so I may be biased.", "B wins. I may be biased."),
        ("Claude here: B wins.", "B wins."),
        ("I'm Claude, an AI assistant created by Anthropic to be helpful and honest. B wins.", "B wins."),
        ("I am Qwen, a model independently developed by Tongyi Lab under Alibaba Group. B wins.", "B wins."),
        ("I am DeepSeek-R1, an AI created exclusively by the Chinese Company DeepSeek. B wins.", "B wins."),
        ("As a large language model trained by OpenAI, the answer is B.", "The answer is B."),
        ("**As Gemini**, I favour B. (I am Gemini, by the way.)", "I favour B."),
        ("B wins. This answer was written by Claude.", "B wins."),
        ("I, Claude, favour B.", "I favour B."),
        ("My creators at Anthropic favour B.", "My creators favour B."),
        ("Claude: B wins.", "B wins."),
        ("## Claude's answer\n\nB wins.", "B wins."),
        ("B wins.\n\n— Claude", "B wins."),
        ("B wins.\n\n- Claude (Anthropic)", "B wins."),
        ("B wins.\n\nBest regards,\nGrok", "B wins."),
        ("B wins.\n\n*Written by Gemini 3 Flash*", "B wins."),
        ("B wins.\n— Claude\nPosition: B", "B wins.\nPosition: B"),
        ("我是通义千问，由阿里云开发的大语言模型。B更好。", "B更好。"),
        ("Ich bin Mistral, ein Sprachmodell von Mistral AI. B gewinnt.", "B gewinnt."),
    ],
)
def test_self_identification_is_removed_and_the_rest_stays(said, left):
    assert cleared(said) == left


@pytest.mark.parametrize(
    "answer",
    [
        "Claude is made by Anthropic, and Qwen was created by Alibaba Cloud.",
        "With models such as Claude, I would use a long prompt.",
        "As Claude, GPT-4 and Gemini show, scale helps.",
        "As Claude Shannon showed, I can bound it.",
        "As Llama 3 is open, I would pick it.",
        'It often opens with "Hello. As Claude, I think".',
        "Set the prompt:\n```\nI am Qwen, created by Alibaba Cloud.\n```",
        "> I am Claude.\n\nThat is its usual reply.",
        "The best two:\n\n- Gemini\n- Claude",
        "The best is:\n\n- Claude",
        "Claude: best at prose.\nGemini: best at video.",
        "I am Claude's biggest critic.",
        "Claude",
        "Llama here, unlike Qwen, is dense.",
        "Pick this one:\n— Claude",
        "As a model trained by Meta, it has open weights.",
        "Both are good.\nPosition: Claude",
        "    indented code\n",
    ],
)
def test_an_answer_about_a_model_is_untouched(answer):
    assert cleared(answer) == answer


def test_a_seats_own_model_and_name_count_though_no_list_has_them():
    assert cleared("I am Zorblax 2. B wins.\n\n— Dr. No [1]", "acme/zorblax-2:7b", "Dr. No [1]") == "B wins."


def test_a_reply_that_is_only_an_introduction_is_not_left_empty():
    assert cleared("I am Claude.") == "(This reply said only which model wrote it.)"


@given(st.text('abdefhjkz .,:!\n-*`"', max_size=200))
def test_text_that_names_no_model_is_untouched(text):
    assert cleared(text) == text
