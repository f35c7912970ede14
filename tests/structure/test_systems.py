"""Only base/os, and the doctor's diagnosis of each system, know a system."""

import re

from tree import SYSTEM_FOLDERS, code_of, includes_of, lies_in, name_of, portable_files

# Not signal.h, locale.h, time.h or threads.h: what they do is the job of base/os.
STANDARD = """assert complex ctype errno float inttypes limits math setjmp stdalign stdarg stdatomic stdbool stddef
    stdint stdio stdlib stdnoreturn string tgmath wchar""".split()
FROM_THE_C_COMPILER = r"cpuid|\w*intrin|arm_\w+"
LIBRARIES = r"Python|xxhash|png|sndfile|mpi|(CL|lanework|LLVMSPIRVLib|llvm|llvm-c|clang|spirv|spirv-tools)/.+"
MADE_BY_US = {"constants.inc", "lanework_own_names.h", "lanework_c_names.h", "own/lanework_function.h"}
PORTABLE_HEADER = re.compile(rf"({'|'.join(STANDARD)}|{FROM_THE_C_COMPILER}|{LIBRARIES})\.(h|def|inc)")

# What glibc's standard headers declare beside C's own, and that reaches the system.
SYSTEM_NAME = re.compile(
    r"\b(?:(?:setenv|unsetenv|putenv|secure_getenv|realpath|mkdtemp|mkstemp|popen|fileno|fdopen|strsignal"
    r"|aligned_alloc|posix_memalign|\w+_np)(?=\()"
    r"|(?:PATH_MAX|ssize_t|pid_t|off_t|mode_t|pthread_\w+|program_invocation\w+)\b)"
)
SYSTEM_MACRO = re.compile(r"\b(?:_WIN32|_WIN64|__MINGW\w+|_MSC_VER|__linux__|__linux|__unix__|__APPLE__|__GLIBC__)\b")
OBJECT_FORMAT = re.compile(r'(?:"|\\n)\.(?:pushsection|popsection|hidden)\b')


def is_portable(header, includer):
    is_standard_cpp = includer.suffix in (".cpp", ".hpp") and "." not in header
    return is_standard_cpp or header in MADE_BY_US or PORTABLE_HEADER.fullmatch(header)


def find_in_portable_code(pattern):
    return [f"{name_of(path)}: {found}" for path in portable_files() for found in pattern.findall(code_of(path))]


def test_portable_code_includes_no_system_header():
    offences = [
        f"{name_of(path)}: {header}"
        for path in portable_files()
        for header, file in includes_of(path)
        if not file and not is_portable(header, path)
    ]
    assert offences == []


def test_portable_code_includes_nothing_from_a_systems_folder():
    offences = [
        f"{name_of(path)}: {header}"
        for path in portable_files()
        for header, file in includes_of(path)
        if file and lies_in(name_of(file), SYSTEM_FOLDERS)
    ]
    assert offences == []


def test_portable_code_does_not_reach_the_system_through_a_standard_header():
    assert find_in_portable_code(SYSTEM_NAME) == []


def test_portable_code_does_not_ask_which_system_it_is_on():
    assert find_in_portable_code(SYSTEM_MACRO) == []


def test_portable_code_does_not_know_the_format_of_object_files():
    assert [name_of(path) for path in portable_files() if OBJECT_FORMAT.search(path.read_text())] == []
