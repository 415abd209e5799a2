"""`council doctor`: what is set up, what is wrong, and what to do. It calls no model and writes nothing."""

import asyncio
import platform
import shutil
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterable

from council_tui import __version__
from council_tui.cli.doctor.files import check_folders, check_settings
from council_tui.cli.doctor.finding import Finding
from council_tui.cli.doctor.hosts import check_hosts, check_keys, check_providers
from council_tui.cli.doctor.terminal import check_terminal
from council_tui.common.text import counted, one_line


def run(args: Namespace) -> int:
    """The status is 2 for a fault in the settings, 1 for any other problem, and else 0."""
    print(f"council-tui {__version__}, Python {platform.python_version()} on {platform.system()}")
    folders = _section("Folders", check_folders())
    config, in_files = check_settings()
    providers, faults = check_providers(config)
    settings = _section("Settings", in_files + faults)
    reached = _section("Providers", asyncio.run(check_hosts(providers, {fault.subject for fault in faults})))
    others = _section("Keys", check_keys(config)) + _section("Terminal", check_terminal())
    problems = sum(each.state == "FIX" for each in (*folders, *settings, *reached, *others))
    print(f"\n{counted(problems, 'problem')} to fix." if problems else "\nNo problems found.")
    return 2 if any(each.state == "FIX" for each in settings) else int(problems > 0)


def _section(title: str, findings: Iterable[Finding]) -> list[Finding]:
    findings = list(findings)
    width = max(shutil.get_terminal_size().columns, 60) if sys.stdout.isatty() else sys.maxsize
    print(f"\n{title}")
    for state, subject, text in findings:
        lines = textwrap.wrap(one_line(text), width - 23, break_long_words=False, break_on_hyphens=False)
        print(f"  {state:<5} {one_line(subject):<13} " + f"\n{'':22}".join(lines))
    sys.stdout.flush()
    return findings
