"""Telling harmless differences between two runs of terms from those that change the meaning."""

from collections.abc import Iterator, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from council_tui.engine.convergence.clauses import Term
from council_tui.engine.convergence.lexicon import Role

Terms = Sequence[Term]

_MOST_ADDED_TERMS = 4
_NO_DETAIL = ("", "as", "als", "per", "pro")
SIGNS = frozenset("+-×/^")
_CLASHING_LINKS = ({"by", "to"}, {"from", "to"}, {"from", "into"}, {"um", "auf"})


def keys_of(terms: Terms) -> frozenset[str]:
    return frozenset(term.key for term in terms)


def order_of(terms: Terms, among: Set[str]) -> list[str]:
    """Where each word first stands. The letters and signs of a formula count every time."""
    keys = [term.key for term in terms if term.key in among]
    return keys if SIGNS & {*keys} else list(dict.fromkeys(keys))


def swaps_roles(a: Terms, b: Terms) -> bool:
    """Whether two terms trade places: "run A before B" and "run B before A"."""
    shared = keys_of(a) & keys_of(b)
    if len(shared) < 2 or (is_date(a) and is_date(b)):
        return False
    first, second = order_of(a, shared), order_of(b, shared)
    if first == second:
        return False
    if [term.gap for term in a] == [term.gap for term in b]:
        return not is_list(a)
    # Moving one block ("A is safe", "it is safe to A") never reverses three terms. A swap does.
    place = {key: index for index, key in enumerate(second)}
    highest = highest_overtaken = -1
    for index in (place[key] for key in first):
        if index < highest_overtaken:
            return True
        if index < highest:
            highest_overtaken = index
        highest = max(highest, index)
    return False


def is_list(terms: Terms) -> bool:
    """Whether the terms end in "A and B" or "A, B and C", with no other words to pair them up with."""
    items = [term for term in terms if term.link == "," or Role.AND in term.gap]
    return bool(items) and Role.AND in terms[-1].gap and list(terms[-len(items) :]) == items


def is_date(terms: Terms) -> bool:
    return sum(term.role is Role.MONTH for term in terms) == 1


def links_clash(a: Terms, b: Terms) -> bool:
    """Raising a price by 10 is not raising it to 10."""
    if _replaces_link(a, b) or _replaces_link(b, a):
        return True
    links = {term.key: term.link for term in a if term.link}
    return any({links[term.key], term.link} in _CLASHING_LINKS for term in b if term.key in links)


def _replaces_link(a: Terms, b: Terms) -> bool:
    """Whether `a` has a word of its own for a link of `b`: "ship without tests", "ship with tests"."""
    theirs, linked = keys_of(b), {term.key for term in b if Role.LINK in term.gap}
    for index, (word, term) in enumerate(pairwise(a)):
        is_lone = index == 0 or a[index - 1].key in theirs or word.role is Role.QUALIFIER
        leads_in = not word.link and {*term.gap} <= {Role.ARTICLE}
        if is_lone and leads_in and word.key not in theirs and term.key in linked:
            return True
    return False


class _Slot(NamedTuple):
    before: str
    links: frozenset[str]
    length: int
    after: str


def substitutes(a: Terms, b: Terms, *, exactly: bool = False) -> bool:
    """Whether each has terms of its own in the same place: "rewrite it in Go", "rewrite it in Rust"."""
    shared = keys_of(a) & keys_of(b)
    theirs = list(_own_slots(b, shared)) if shared else []
    return any(
        mine == other if exactly else _overlap(mine, other)
        for mine in _own_slots(a, shared)
        for other in theirs
    )


def _overlap(a: _Slot, b: _Slot) -> bool:
    links = a.links & b.links
    return any(links) or (bool(links) and (a.before == b.before or a.after == b.after != ""))


def _own_slots(terms: Terms, shared: Set[str]) -> Iterator[_Slot]:
    before, run = "", list[Term]()
    for term in (*terms, None):
        if term is not None and term.key not in shared:
            run.append(term)
            continue
        after = term.key if term else ""
        if run:
            yield _Slot(
                before, frozenset({run[0].link} | {own.link for own in run if own.link}), len(run), after
            )
        before, run = after, []


def only_adds_detail(
    terms: Terms,
    added: Set[str],
    described: Set[str] = frozenset(),
    *,
    phrases: bool = False,
    names: bool = False,
) -> bool:
    """Whether the added terms only describe the `described` ones, and pass no judgement on them.

    "A modular monolith" and "a monolith with plugins" are monoliths. "The monolith is a dead end"
    and "kill the monolith" are not. `phrases` allows the second kind of detail. `names` is for
    matters of fact, where "George Eliot" is Eliot but "the Blue Nile" is not the Nile.
    """
    if len(added) > _MOST_ADDED_TERMS:
        return False
    in_phrase = in_praise = False
    for index, term in enumerate(terms):
        is_another_item = term.link == "," or Role.AND in term.gap or Role.OR in term.gap
        if term.gap or term.link:
            follows_answer = any(earlier.key not in added for earlier in terms[:index])
            # "A is best for …" goes on praising. "A is for …" might not.
            opens_praise = phrases and Role.ADVICE in term.gap and not is_another_item
            in_praise = follows_answer and (opens_praise or (in_praise and term.link not in ("", ",")))
            opens_phrase = term.link == "to" or (phrases and term.link not in _NO_DETAIL)
            in_phrase = follows_answer and opens_phrase and not is_another_item and Role.VERB not in term.gap
        # "On the removal of ads" is not "on ads".
        governs = any(after.link == "of" and after.key in described for after in terms[index + 1 : index + 2])
        is_aside = in_praise or (in_phrase and not governs)
        if term.key not in added or is_aside or term.role in (Role.DETAIL, Role.MONTH):
            continue
        is_unit = index > 0 and terms[index - 1].role is Role.NUMBER and not term.gap and term.key.isalpha()
        follows_article = term.gap[-1:] in ((Role.ARTICLE,), (Role.ADVICE,))
        may_describe = not follows_article if names else follows_article
        describes = may_describe and _next_kept(terms[index + 1 :], added) in described
        # 2π is not π, nor 2x 2.
        is_factor = not is_date(terms) if term.role is Role.NUMBER else len(term.key) == 1
        if is_another_item or is_factor or not (is_unit or describes):
            return False
    return True


def _next_kept(following: Terms, added: Set[str]) -> str | None:
    """The first term that is not added, if no small word comes before it."""
    for term in following:
        if term.gap or term.link:
            return None
        if term.key not in added:
            return term.key
    return None
