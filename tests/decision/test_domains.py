import pytest

from council_tui.common.errors import UsageError
from council_tui.settings.catalogue import DOMAINS


def write(*slugs, brief="You lean against."):
    DOMAINS.folder.mkdir(parents=True)
    DOMAINS.path_for("home").write_text(
        "".join(
            f'[[voices]]\nslug = "{slug}"\ndisplay = " Voice {number}"\nrole_brief = "{brief}"\n'
            for number, slug in enumerate(slugs)
        ),
        encoding="utf-8",
    )


def test_six_domains_of_five_voices_ship():
    sizes = {name: len(DOMAINS.load(name).voices) for name in DOMAINS.paths()}
    assert sizes == dict.fromkeys(("founder", "engineer", "investor", "career", "product", "quant"), 5)


def test_a_users_domain_is_named_by_its_file_and_tidied():
    write("a", " b ", "cafe\u0301")
    domain = DOMAINS.load("home")
    assert (domain.name, domain.voices[0].display) == ("home", "Voice 0")
    assert [voice.slug for voice in domain.voices] == ["a", "b", "caf\xe9"]


@pytest.mark.parametrize(
    ("slugs", "brief", "words"),
    [
        ("ab", "x", "has 2 voices"),
        ("abcdefghijklmnopq", "x", "has 17 voices"),
        ("abA", "x", "2 voices have the slug 'a'"),
        ("ab/", "x", r"voices\[3\]: slug cannot hold a slash"),
        ("ab ", "x", r"voices\[3\]: slug must be"),
        ("abc", " ", r"voices\[1\]: role_brief is empty"),
    ],
)
def test_a_faulty_domain_is_refused_with_its_file_and_cause(slugs, brief, words):
    write(*slugs, brief=brief)
    with pytest.raises(UsageError, match=f"home.toml: .*{words}"):
        DOMAINS.load("home")
