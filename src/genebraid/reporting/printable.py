"""Names in formats that cannot hold a control character."""

import re

# Each becomes Unicode's picture of it, so that different names stay different.
_PICTURES = {code: 0x2400 + code for code in range(32)} | {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def printable(name: str) -> str:
    return name if name.isprintable() else name.translate(_PICTURES)


def valid_xml(document: str) -> str:
    return _NOT_IN_XML.sub(lambda found: printable(found[0]), document)
