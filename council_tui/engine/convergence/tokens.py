"""Turning text into tokens: words with their roles, less all formatting."""

import re
import unicodedata
from collections.abc import Sequence, Set

from council_tui.engine.convergence.lexicon import NOT, WORD, Lexicon, Role, Token
from council_tui.engine.convergence.numbers import DIGITS, number_reader

# O(n log n) and (x+1) are single words, not words with a remark in brackets.
_FORMULA = r"\b[A-Za-zΘΩ]{1,4}\((?:[^()]|\([^()]{1,20}\)){1,30}\)|\(\w{1,2} ?[-+×/^;] ?\w{1,2}\)"
_WORDS = re.compile(f"{_FORMULA}|{DIGITS}|{WORD}")
_PLAIN_SIGNS = str.maketrans(
    {"’": "'", "‘": "'", "−": "-", "⁄": "/", "–": "-", "。": ".", "×": "*", "\n": ";"}
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"~~[^~]*~~|^[-+•>#]+ ", " "),  # struck-out text, a bullet
        (r"\]\(http[^() ]{1,300}\)|\[\^[0-9]{1,2}\]", ""),  # a link's address, a footnote
        # LaTeX. A closing $ follows no space and leads no digit, which tells it from a price.
        (r"\$([^$ ][^$]{0,80})(?<! )\$(?![0-9])", r"\1"),
        (r"\\(?:boxed|text|textbf|mathrm|mathbf)\b|\\[()]", " "),
        (r"\\[dt]?frac\{(\w{1,20})\}\{(\w{1,20})\}", r"\1/\2"),
        (r"(?<=[0-9])\*(?=[0-9])| \* ", " × "),
        (r"[*_`\"“”„«»「」\u200b\ufe0f\ufeff]", " "),
        (r"-+>|=>", "→"),
        (r"^\s*\(([^()]{1,40})\)", r"\1,"),  # "(B)" is no aside
        (r"(?<=[0-9]) - (?=[0-9])|(?<=[0-9])-(?=[0-9]{1,3}(?![0-9A-Za-z-]))(?<![0-9]{4}-[0-9]{2}-)", " to "),
        (r"(?<=[0-9一二两三四五六七八九十百千万])[到至](?=[0-9一二两三四五六七八九十])", " to "),
        (r" -+ |--|—", ";"),
        (r"(?<=[^\W\d])(?<![0-9]e)[-.](?=[a-z0-9])|(?<=\w)-(?=[^\W\d])", " "),  # warm-up, Node.js
        (r"-([$€£])", r"\1-"),
        (r"([$€£]) ?(-?[0-9][0-9.,]{0,40}) ?[Mm]\b", r"\1\2 million"),
        (r"(?<=[0-9])M\b", " million"),
        (r"(?<=[0-9]) ?mW", " milliwatt"),
        (r"(?<=[0-9]) ?([MG])b\b", r" \1bit"),
        # Working that is shown, as in "0.15 × 240 = 36".
        (r"(?<![\w.])[0-9][0-9.,%]{0,20}(?: {0,2}[×x+/÷^] {0,2}[0-9][0-9.,%]{0,20}){1,8} {0,2}=", " "),
        (r"√[0-9]{1,20} ?=", " "),
    )
]
_PUNCTUATION = {
    **dict.fromkeys(".;:!?…)", Role.BREAK),
    ",": Role.COMMA,
    "(": Role.BRACKET,
}
_CURRENCIES = ("$", "€", "£")
_FARTHEST_PARTICLE = 8
_IGNORED = frozenset("'[]{}\\#|")


def tokens_of(text: str, lexicon: Lexicon, known: Set[str] = frozenset()) -> list[Token]:
    """`known` holds the terms of the question."""
    written = [
        word.replace(" ", "") for word in _WORDS.findall(_plain(text, lexicon)) if word not in _IGNORED
    ]
    _rejoin_verbs(written, lexicon)
    words = [word.casefold() for word in written]
    stems = [lexicon.stem(word) for word in words]
    numbers = number_reader(lexicon)
    tokens: list[Token] = []
    index = 0
    while index < len(words):
        word = words[index]
        length, found = _longest_phrase(words, stems, index, lexicon)
        if word in _PUNCTUATION:
            length, found = 1, (Token(_PUNCTUATION[word], word),)
        elif _is_name(written, index, lexicon):
            length, found = 1, (Token(Role.WORD, lexicon.key(word)),)
        elif (read := numbers.read(words, index)) and (not found or read[1] - index > length):
            length, found = read[1] - index, (read[0],)
            if index and words[index - 1] in _CURRENCIES and tokens:
                found = (*found, tokens.pop())  # $5 is 5 dollars
        for token in found or _unlisted(word, known, lexicon):
            role = lexicon.term_roles.get(token.key, token.role) if token.role is Role.WORD else token.role
            tokens.append(Token(role, token.key))
        index += length
    return tokens


def _unlisted(word: str, known: Set[str], lexicon: Lexicon) -> tuple[Token, ...]:
    """Read "unethical" as "not ethical" where the question has "ethical"."""
    if (stem := lexicon.stem(word)) not in known:
        for prefix in lexicon.negating_prefixes:
            root = word.removeprefix(prefix)
            if root != word and len(root) > 3 and lexicon.key(root) in known:
                return NOT, Token(Role.WORD, lexicon.key(root))
    return (Token(Role.WORD, stem),)


def _rejoin_verbs(written: list[str], lexicon: Lexicon) -> None:
    """Move a particle that ends a clause back to its verb: "turn the offer down", "nimm es an"."""
    for end in range(2, len(written)):
        if end + 1 < len(written) and written[end + 1] not in _PUNCTUATION:
            continue
        particle = lexicon.stem(written[end].casefold())
        for start in range(end - 2, max(end - _FARTHEST_PARTICLE, -1), -1):
            if written[start] in _PUNCTUATION:
                break
            if (lexicon.stem(written[start].casefold()), particle) in lexicon.by_stem:
                written.insert(start + 1, written.pop(end))
                break


def _plain(text: str, lexicon: Lexicon) -> str:
    # Normalising alone would turn 10² into 102, and 1½ into 11/2.
    text = re.sub(r"[⁰¹²³⁴-⁹⁻]+", r"^\g<0>", re.sub(r"[¼-¾⅐-⅞]", r" \g<0>", text.strip()))
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS)
    text = lexicon.respelt.sub(lambda found: lexicon.spelling.get(found[0].lower(), found[0]), text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _longest_phrase(
    words: Sequence[str], stems: Sequence[str], start: int, lexicon: Lexicon
) -> tuple[int, tuple[Token, ...]]:
    most = max(lexicon.longest.get(words[start], 0), lexicon.longest.get(stems[start], 0))
    for end in range(min(start + most, len(words)), start, -1):
        found = lexicon.as_written.get(tuple(words[start:end])) or lexicon.by_stem.get(
            tuple(stems[start:end])
        )
        if found:
            return end - start, found
    return 1, ()


def _is_name(written: Sequence[str], index: int, lexicon: Lexicon) -> bool:
    """Whether a word such as "A" or "Go" is a name here: "Option A", "use Go for it", "A is best"."""
    word = written[index]
    if word in lexicon.names["always"] or (
        word in lexicon.names["unless_first"] and index and written[index - 1] not in _PUNCTUATION
    ):
        return (
            not all(neighbour.isupper() for neighbour in written[max(index - 2, 0) : index + 3])
            or word == "A"
        )
    if word not in lexicon.names["when_last"]:
        return False
    following = written[index + 1].casefold() if index + 1 < len(written) else "."
    role = next((token.role for token in lexicon.as_written.get((following,), ())), None)
    joins = (Role.VERB, Role.AND, Role.OR, Role.OVER, Role.REASON, Role.RIVAL, Role.LINK, Role.SHOULD)
    return following in _PUNCTUATION or (word.casefold() == "a" and (role in joins or following in "<>"))
