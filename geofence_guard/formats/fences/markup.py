"""XML and KMZ archives, opened within limits."""

import io
import zipfile
import zlib
from xml.etree.ElementTree import Element, TreeBuilder
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

import defusedxml.sax

from geofence_guard.errors import InputError
from geofence_guard.formats.files import MAX_BYTES

MAX_DEPTH = 64
MAX_ELEMENTS = 5_000_000


class _Builder(ContentHandler):
    """Drops namespace prefixes unread, since Google Earth writes some that it never declares."""

    def __init__(self) -> None:
        super().__init__()
        self.tree = TreeBuilder()
        self._open: list[str] = []

    def startElement(self, name: str, attrs: AttributesImpl) -> None:  # noqa: N802
        self._open.append(name.rpartition(":")[2].lower())
        if len(self._open) > MAX_DEPTH:
            raise InputError(f"its nesting is over the limit of {MAX_DEPTH} levels; flatten it")
        self.tree.start(self._open[-1], dict(attrs.items()))

    def endElement(self, name: str) -> None:  # noqa: N802
        self.tree.end(self._open.pop())

    def characters(self, content: str) -> None:
        self.tree.data(content)


def parse_xml(data: bytes) -> Element:
    """Tags come in lower case."""
    if data.count(b"<") > 2 * MAX_ELEMENTS:
        raise InputError(f"it is over the limit of {MAX_ELEMENTS:,} elements; cut it to your area")
    builder = _Builder()
    try:
        defusedxml.sax.parseString(data.lstrip(), builder)
    except SAXParseException as error:
        problem = f"line {error.getLineNumber()}: not valid XML ({error.getMessage()})"
        raise InputError(f"{problem}; save it again as KML") from error
    except defusedxml.DefusedXmlException as error:
        raise InputError("it declares XML entities; remove its DOCTYPE") from error
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError(f"its encoding cannot be read ({error}); save it as UTF-8") from error
    return builder.tree.close()


def unpack_kmz(data: bytes) -> list[bytes]:
    """Every KML file in the archive."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            wanted = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(".kml") and "__MACOSX" not in member.filename
            ]
            if sum(member.file_size for member in wanted) > MAX_BYTES:
                limit = f"the limit of {MAX_BYTES >> 20} MiB"
                raise InputError(f"unpacked, it is over {limit}; cut it to your area")
            if not wanted:
                raise InputError("the archive holds no .kml file; unpack it and give the fence")
            # A size in the header may lie, so no more than that is read.
            return [archive.open(member).read(member.file_size) for member in wanted]
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"the archive cannot be opened ({error}); save it again") from error
