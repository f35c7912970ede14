"""One name means one thing: no two headers of src declare the same name of ours."""

import collections
import re

from tree import SYSTEMS, code_of, name_of, source_files

PROCESSORS = ["x86", "arm64"]
ALTERNATIVE = re.compile(rf"/(?:{'|'.join(SYSTEMS + PROCESSORS)})/")

NAME = r"\b((?:lw|LW)_\w+)"
DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.MULTILINE)
MACRO = re.compile(rf"#\s*define\s+{NAME}")
ENUM_BODY = re.compile(r"\benum\s*\w*\s*\{([^}]*)\}")
ENUMERATOR = re.compile(rf"(?:^|,)\s*{NAME}")
TAG = re.compile(rf"\b(?:struct|union|enum)\s+{NAME}\s*\{{")
LINKAGE = re.compile(r"\bextern\s*\{")
INNERMOST_BODY = re.compile(r"\{[^{}]*\}")
FUNCTION_POINTER = re.compile(rf"\(\*{NAME}\)")
INNERMOST_PARENTHESES = re.compile(r"\([^()]*\)")
# Outside bodies and parameters, a declarator ends with one of these; "@" stands for what was in parentheses.
DECLARATOR = re.compile(rf"{NAME}\s*[;,=@[]")
ONLY_MENTIONED = re.compile(r"\btypedef\s+struct\s+(\w+)\s+\1;|\bstruct\s+\w+;|\bLW_\w+\(|(?<=\[)[^]]+|(?<==)[^;]+")


def collapse(pattern, replacement, code):
    count = 1
    while count:
        code, count = pattern.subn(replacement, code)
    return code


def declared_names(code):
    """Macros, enumerators, types, functions and variables. A struct counts where its members are given."""
    names = set(MACRO.findall(code))
    code = DIRECTIVE.sub("", code)
    names.update(TAG.findall(code))
    for body in ENUM_BODY.findall(code):
        names.update(ENUMERATOR.findall(body))
    code = collapse(INNERMOST_BODY, "$", LINKAGE.sub("", code))
    code = ONLY_MENTIONED.sub(lambda found: "(" if found[0].endswith("(") else "", code)
    code = collapse(INNERMOST_PARENTHESES, "@", FUNCTION_POINTER.sub(r"\1", code))
    return names.union(DECLARATOR.findall(code))


def are_alternatives(headers):
    """Whether each is for another system or processor, in the same place, so that a build has only one of them."""
    places = {ALTERNATIVE.split(header)[0] for header in headers}
    folders = {found[0] for header in headers if (found := ALTERNATIVE.search(header))}
    return len(places) == 1 and len(folders) == len(headers)


def test_every_kind_of_declaration_is_seen_and_no_use():
    code = """
        #define LW_MACRO(x) \\
            lw_used(x);
        enum { LW_FIRST = LW_USED, LW_SECOND };
        typedef struct lw_elsewhere lw_elsewhere;
        struct lw_tag { lw_used lw_member; };
        typedef struct { union { int a; } b; } lw_type;
        typedef void (*lw_pointer)(lw_used, int);
        extern const lw_used lw_table[LW_USED], lw_other;
        lw_used *lw_function(const char *format, ...) LW_PRINTF(1, 2);
        static inline int lw_inline(void) { return lw_used(); }
    """
    expected = "LW_MACRO LW_FIRST LW_SECOND lw_tag lw_type lw_pointer lw_table lw_other lw_function lw_inline"
    assert declared_names(code) == set(expected.split())


def test_no_two_headers_declare_the_same_name():
    homes = collections.defaultdict(list)
    for path in source_files():
        if path.suffix in (".h", ".hpp"):
            for name in declared_names(code_of(path)):
                homes[name].append(name_of(path))
    offences = [
        f"{name}: {', '.join(headers)}"
        for name, headers in sorted(homes.items())
        if len(headers) > 1 and not are_alternatives(headers)
    ]
    assert not offences, "\n".join(offences)
