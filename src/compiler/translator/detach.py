"""detach.py LIBRARY COPY: copies a shared library so that it takes LLVM and libstdc++ from the program that links it.

Khronos's translator is packaged only as a shared library, which asks for those two by name and for a recent glibc by
its symbols' versions. The copy asks for neither, and goes by its file's name. Its code is unchanged.
"""

import struct
import sys
from pathlib import Path
from typing import NamedTuple

SECTION, ENTRY = struct.Struct("<IIQQQQI"), struct.Struct("<qQ")
SECTION_TABLE, SECTION_TABLE_PLACE = struct.Struct("<Q10xHH"), 0x28
SHT_PROGBITS, SHT_DYNAMIC, SHT_VERNEED, SHT_VERSYM = 1, 6, 0x6FFFFFFE, 0x6FFFFFFF
DT_NEEDED, DT_SONAME, DT_VERSYM, DT_VERNEED, DT_VERNEEDNUM = 1, 14, 0x6FFFFFF0, 0x6FFFFFFE, 0x6FFFFFFF
SUPPLIED = b"libLLVM-", b"libstdc++.", b"libgcc_s."


class Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


def is_kept(tag: int, value: int, strings: bytes) -> bool:
    if tag == DT_NEEDED:
        return not strings.startswith(SUPPLIED, value)
    return tag not in (DT_SONAME, DT_VERSYM, DT_VERNEED, DT_VERNEEDNUM)


def detach(image: bytearray) -> None:
    table, entry_size, count = SECTION_TABLE.unpack_from(image, SECTION_TABLE_PLACE)
    places = range(table, table + count * entry_size, entry_size)
    sections = [Section(*SECTION.unpack_from(image, place)) for place in places]
    for place, section in zip(places, sections, strict=True):
        if section.type in (SHT_VERNEED, SHT_VERSYM):
            SECTION.pack_into(image, place, *section._replace(name=0, type=SHT_PROGBITS))

    [dynamic] = [section for section in sections if section.type == SHT_DYNAMIC]
    strings = bytes(image[sections[dynamic.link].offset :][: sections[dynamic.link].size])
    entries = slice(dynamic.offset, dynamic.offset + dynamic.size)
    kept = [ENTRY.pack(tag, value) for tag, value in ENTRY.iter_unpack(image[entries]) if is_kept(tag, value, strings)]
    image[entries] = b"".join(kept).ljust(dynamic.size, b"\0")


if __name__ == "__main__":
    contents = bytearray(Path(sys.argv[1]).read_bytes())
    detach(contents)
    Path(sys.argv[2]).write_bytes(contents)
