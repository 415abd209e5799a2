import shlex
import shutil
import subprocess

import pytest

from council_tui.cli.main import main


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "tcsh"])
def test_each_script_knows_the_commands_and_modes(capsys, shell):
    assert main(["completion", shell]) == 0
    script = capsys.readouterr().out
    assert all(word in script for word in ("doctor", "max-cost", "roundtable"))


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("council doc", ["doctor"]),
        ("council-tui doc", ["doctor"]),
        ("council --mode de", ["debate", "decision"]),
        ("council ask why --max-c", ["--max-cost"]),
        ("council ask why --attach pap", ["paper.pdf"]),
        ("council predictions resolve 1a v", ["void"]),
    ],
)
def test_bash_completes(capsys, tmp_path, line, expected):
    main(["completion", "bash"])
    (tmp_path / "paper.pdf").touch()
    words = line.split()
    press_tab = f"""
        COMP_LINE={shlex.quote(line)} COMP_WORDS=({line}) COMP_CWORD={len(words) - 1}
        $(complete -p {words[0]} | awk '{{ print $(NF - 1) }}')
        echo "${{COMPREPLY[@]}}"
    """
    script = capsys.readouterr().out + press_tab
    shell = subprocess.run(["bash"], input=script, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert shell.stdout.split() == expected


@pytest.mark.skipif(not shutil.which("fish"), reason="needs fish")
@pytest.mark.parametrize("line", ["council ask why --attach pap", "council-tui sessions export 1a -o pap"])
def test_fish_completes_paths(capsys, tmp_path, line):
    main(["completion", "fish"])
    (tmp_path / "paper.pdf").touch()
    script = f"{capsys.readouterr().out}\ncomplete -C '{line}'"
    shell = subprocess.run(["fish", "-N"], input=script, cwd=tmp_path, capture_output=True, text=True)
    assert [each.split("\t")[0] for each in shell.stdout.splitlines()] == ["paper.pdf"]


def test_tcsh_serves_both_names_and_offers_outcomes_only_to_resolve(capsys):
    main(["completion", "tcsh"])
    script = capsys.readouterr().out
    assert "\ncomplete {council,council-tui} " in script
    assert [line.strip() for line in script.splitlines() if "void" in line] == [
        "'N/resolve/(yes no void)/' \\"
    ]
