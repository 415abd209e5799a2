"""Small, real PDFs for tests: `make_pdf("Page one.\\nIts second line.", Scan(), password="secret")`."""

from dataclasses import dataclass
from hashlib import md5

_PADDING = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")
_FILE_ID = b"council-tui-test"


@dataclass(frozen=True)
class Scan:
    """A page that is one large image, perhaps with a line of text stamped on it."""

    stamp: str = ""
    margin: int = 0
    in_form: bool = False


def make_pdf(*pages, password=None):
    """Each page is its text (Windows-1252; an empty string is a blank page) or a `Scan`.

    An empty `password` encrypts the file, and lets anyone open it.
    """
    key, encryption = (None, b"") if password is None else _encryption(password)
    kids = b" ".join(b"%d 0 R" % (6 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages)),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        _stream(
            4,
            b"\xff\0\0\xff",
            key,
            b"/Subtype /Image /Width 2 /Height 2 /BitsPerComponent 8 /ColorSpace /DeviceGray",
        ),
        _stream(5, b"/I Do", key, b"/Subtype /Form /BBox [0 0 1 1] /Resources << /XObject << /I 4 0 R >> >>"),
    ]
    for page in pages:
        number = len(objects) + 2
        objects.append(
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R "
            b"/Resources << /Font << /F 3 0 R >> /XObject << /I 4 0 R /W 5 0 R >> >> >>" % number
        )
        objects.append(_stream(number, _drawing(page), key))

    file, offsets = bytearray(b"%PDF-1.4\n"), []
    for number, body in enumerate(objects, 1):
        offsets.append(b"%010d 00000 n \n" % len(file))
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    table = b"xref\n0 %d\n0000000000 65535 f \n%s" % (size, b"".join(offsets))
    trailer = b"trailer\n<< /Size %d /Root 1 0 R %s >>\nstartxref\n%d\n" % (size, encryption, len(file))
    return bytes(file) + table + trailer + b"%%EOF\n"


def _drawing(page):
    if isinstance(page, Scan):
        place = (612 - 2 * page.margin, 792 - 2 * page.margin, page.margin, page.margin)
        return b"q %d 0 0 %d %d %d cm /%s Do Q " % (*place, b"W" if page.in_form else b"I") + _drawing(
            page.stamp
        )
    lines = b" ".join(b"<%s> Tj T*" % line.encode("cp1252").hex().encode() for line in page.splitlines())
    return b"BT /F 10 Tf 12 TL 40 760 Td %s ET" % lines


def _stream(number, data, key, entries=b""):
    if key:
        data = _rc4(md5(key + number.to_bytes(5, "little")).digest()[:10], data)
    return b"<< %s /Length %d >>\nstream\n%s\nendstream" % (entries, len(data), data)


def _encryption(password):
    """The key and the trailer's entries, by revision 2 of the standard security handler."""
    padded = (password.encode() + _PADDING)[:32]
    owner = _rc4(md5(padded).digest()[:5], padded)
    key = md5(padded + owner + (-4).to_bytes(4, "little", signed=True) + _FILE_ID).digest()[:5]
    values = tuple(value.hex().encode() for value in (owner, _rc4(key, _PADDING), _FILE_ID, _FILE_ID))
    return key, b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >> /ID [<%s> <%s>]" % values


def _rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    output, j = bytearray(), 0
    for count, byte in enumerate(data, 1):
        i = count % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        output.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(output)
