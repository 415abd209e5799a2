"""What went wrong, what the user can do about it, and whether to try again."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from council_tui.common.text import clean, one_line
from council_tui.engine.provider import Fault, ProviderError
from council_tui.providers.endpoints import Endpoint

MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)
"""What reading JSON of an unexpected shape can raise."""

_MONEY = re.compile(
    r"insufficient_quota|credit_balance|spend_limit|usage_limit|billing_|"
    r"credit balance is too low|api usage limits|insufficient (credit|balance)"
)
_KEY = re.compile(r"invalid_api_key|authentication_error|api key not valid|valid api key")
_OVERFLOW = re.compile(
    r"context_length_exceeded|maximum context length|prompt is too long|request_too_large|"
    r"exceeds? (the )?(available |model's )?context|exceeds the maximum number of tokens|"
    r"maximum (model|prompt) length|than the context length|context length of only|"
    r"reduce the length of the messages|`max_new_tokens` must be <="
)
_NO_MODEL = re.compile(
    r"model_not_found|model_decommissioned|(invalid|unknown|not a valid)[ _]model|"
    r"model\b.{0,200}(not found|not exist|been (deprecated|retired))"
)
_BUSY = re.compile(r"overloaded|\bapi_error|server_error|rate_limit|slow_down|server busy")


class Failure(ProviderError):
    """A `ProviderError` with what the retry loop needs to know."""

    def __init__(
        self, message: str, fault: Fault = "other", *, billable: bool = False, retry: bool = False
    ) -> None:
        super().__init__(message, fault, billable=billable)
        self.retry = retry
        self.wait: float | None = None
        """The seconds that the host asked for."""
        self.status = 0
        self.complaint = ""
        """The host's own words and codes, in lower case and without the key."""


@dataclass
class Complaint(Exception):
    """An error as the host sent it: a parsed body or a part of one, or plain text."""

    body: object = field(repr=False)
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        self.args = ()  # The body may echo the key.

    def explained(self, endpoint: Endpoint, model: str = "") -> Failure:
        error = _innermost(self.body)
        whole = endpoint.redact(clean(json.dumps(error) if isinstance(error, dict) else str(error))).lower()
        status = self.status
        if status == 200 and isinstance(error, dict) and re.fullmatch(r"[45]\d\d", str(error.get("code"))):
            status = int(error["code"])
        fault, wait = _fault(status, whole), _retry_after(self.headers)
        if status == 402 and wait is not None:
            fault = "busy"  # Credit that parallel calls have reserved is released when they end.
        if fault == "no_model" and not (model and (isinstance(self.body, dict | list) or "model" in whole)):
            fault = "other"
        cause, remedy = _cause_and_remedy(endpoint, fault, status, one_line(model, 100))
        if "satisfy the max price" in whole:
            fault, cause = "other", f"{endpoint.name} has no host for this call at the approved price"
            remedy = f"Set a higher price_in and price_out under [providers.{endpoint.name}] in config.toml."
        words = one_line(endpoint.redact(clean(_words(error))), 300).rstrip(".")
        if words == f"model '{model}' not found":
            words = ""
        failure = Failure(
            f"{cause}{f' ({words})' if words else ''}. {remedy}",
            fault,
            billable=status == 200 and fault == "other",
            retry=fault == "busy" and self.headers.get("x-should-retry") != "false",
        )
        failure.wait, failure.status, failure.complaint = wait, status, whole
        return failure


def unreachable(endpoint: Endpoint, reason: str) -> Failure:
    if insecure := "SSL" in reason:
        reason = re.sub(r"\[SSL.*?\] | \(_ssl.*", "", reason)
        remedy = f"Check {endpoint.url_setting}, or name your own authority's file in SSL_CERT_FILE."
    elif not endpoint.loopback:
        remedy = f"Check the network, any proxy, and {endpoint.url_setting}."
    else:
        start = "Start it with ollama serve" if endpoint.protocol == "ollama" else "Start the server"
        remedy = f"{start}, or correct {endpoint.url_setting}."
    who = "Ollama" if endpoint.name == "ollama" else endpoint.name
    why = f" ({one_line(endpoint.redact(reason), 160)})" if reason else ""
    # Nothing listens on this machine's port, and a second's wait will not change that.
    retry = not (endpoint.loopback or insecure)
    return Failure(f"Cannot reach {who} at {endpoint.base_url}{why}. {remedy}", "unreachable", retry=retry)


def cut_off(endpoint: Endpoint, *, retry: bool = False) -> Failure:
    message = f"The reply was cut off: {endpoint.name} closed the connection before its end. Try again."
    return Failure(message, "cut_off", billable=True, retry=retry)


def garbled(endpoint: Endpoint, *, billable: bool = False) -> Failure:
    return Failure(
        f"{endpoint.name} sent something that is not the {endpoint.protocol} protocol. "
        f"Check {endpoint.url_setting}, and any proxy in between.",
        billable=billable,
    )


def silent(endpoint: Endpoint) -> Failure:
    return Failure(
        f"{endpoint.name} sent no output for {endpoint.timeout:g} seconds. Try again, "
        f"or raise timeout under [providers.{endpoint.name}] in config.toml.",
        "timeout",
        billable=True,
    )


def _fault(status: int, complaint: str) -> Fault:
    """Codes go before the status: a 429 may mean no credit, and a 200 may hold any error."""
    if status == 402 or _MONEY.search(complaint):
        return "money"
    if status in (401, 403) or _KEY.search(complaint):
        return "key"
    if status == 413 or _OVERFLOW.search(complaint):
        return "overflow"
    if status == 404 or _NO_MODEL.search(complaint):
        return "no_model"
    if status in (408, 409, 429) or status >= 500 or (status == 200 and _BUSY.search(complaint)):
        return "busy"
    return "other"


def _cause_and_remedy(endpoint: Endpoint, fault: Fault, status: int, model: str) -> tuple[str, str]:
    name, is_ollama = endpoint.name, endpoint.protocol == "ollama"
    match fault:
        case "money":
            return f"{name} has no credit left for you", "Add credit, or raise the account's spending limit."
        case "key" if status == 403:
            return f"{name} denied access", "Check that your key and account may use this model."
        case "key" if endpoint.key:
            return f"{name} rejected the key", f"Check {endpoint.key_variable}."
        case "key" if is_ollama and endpoint.private:
            return f"{name} needs you to sign in", "For a cloud model, run ollama signin."
        case "key":
            setting = endpoint.key_variable or f"api_key_env under [providers.{name}] in config.toml"
            return f"{name} needs a key", f"Set {setting}."
        case "overflow":
            return "The prompt is too long for the model", "Shorten it, or give the seat a larger context."
        case "no_model":
            remedy = f"Run ollama pull {model}, or choose another." if is_ollama else "Choose another model."
            return f"{name} has no model {model}", remedy
        case "busy" if status in (402, 429):
            remedy = f"Wait, or set concurrency under [providers.{name}] in config.toml."
            return f"{name} is limiting your requests", remedy
        case "busy":
            return (
                f"{name} is busy or failing{'' if status == 200 else f', HTTP {status}'}",
                "Try again soon.",
            )
    if 300 <= status < 400:
        remedy = f"Redirects are not followed: put the final address in {endpoint.url_setting}."
        return f"{name} answered with a redirect", remedy
    if status in (404, 405):
        return f"{endpoint.base_url} is not a server of this kind", f"Check {endpoint.url_setting}."
    if status == 200:
        return f"{name} reported an error", "Try again, or choose another model."
    return f"{name} refused the request, HTTP {status}", "Check the seat's model and options."


def _innermost(body: object) -> object:
    """The error itself, out of the list or the `error` key in which hosts wrap it."""
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict) and isinstance(body.get("error"), dict):
        return body["error"]
    return body


def _words(error: object) -> str:
    if isinstance(error, dict):
        said = next(filter(None, map(error.get, ("message", "error", "detail", "code", "type"))), "")
        return said if isinstance(said, str) else json.dumps(said)
    text = str(error or "")
    if not text.lstrip().startswith("<"):
        return text
    title = re.search(r"<(?:title|h1)>([^<]*)<", text, re.IGNORECASE)
    return title[1] if title else "a web page"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", value := headers.get(name, "")):
            return float(value) / scale
    if value:
        from email.utils import parsedate_to_datetime

        with suppress(ValueError, OverflowError):
            return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
