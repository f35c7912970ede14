"""A launch replays as it ran, or else the user is told that it will not."""

import pytest


@pytest.fixture(scope="session")
def awkward(build_dir):
    return build_dir / "tests/tools/trace/trace_awkward"


@pytest.fixture
def capture(lanework, awkward, tmp_path):
    def run(behavior, *flags, kernel="k"):
        return lanework("trace", "--capture", kernel, "--capture-to", "it", *flags, awkward, behavior, cwd=tmp_path)

    return run


@pytest.mark.parametrize(
    "behavior",
    [
        "one_buffer_twice",
        "overlapping_parts",
        "row_of_a_buffer",
        "picture_in_a_part",
        "picture_of_a_picture",
        "buffer_over_svm",
        "host_memory_read",
        "options_by_device",
        "options_of_a_link",
        "kernels_made_at_once",
    ],
)
def test_the_replay_is_faithful(lanework, capture, tmp_path, behavior):
    assert "may differ" not in capture(behavior).stderr
    assert "bit for bit" in lanework("replay", tmp_path / "it", "-n", 2).stdout


@pytest.mark.parametrize(
    ("behavior", "reason"),
    [
        ("host_memory_written", "arguments 0 and 1 overlap in the host's memory"),
        ("svm_with_pointers", "argument 0 holds a pointer into shared virtual memory"),
    ],
)
def test_what_cannot_be_saved_is_named(lanework, capture, awkward, behavior, reason):
    assert f"a replay of k may differ: {reason}" in capture(behavior).stderr
    report = lanework("diff", "--against", "0", awkward, behavior, status=1).stderr
    assert f"k was not compared: {reason}" in report and " 0 failed checks" in report


def test_variables_of_the_program_are_named(capture):
    assert "a replay of k may differ: its program has variables" in capture("program_variables").stderr


@pytest.mark.parametrize(
    ("old", "new", "status", "expected"),
    [
        ("70", "71", 1, "argument 0 (int* counts), element -2:\n    70 in the capture\n    71 here"),
        ("0.5f", "0.500001f", 0, "within the tolerance"),
    ],
)
def test_each_pointer_answers_for_its_piece_of_an_allocation(lanework, capture, tmp_path, old, new, status, expected):
    capture("svm_in_pieces")
    file = tmp_path / "edited.cl"
    lanework("replay", tmp_path / "it", "--dump-source", file)
    file.write_text(file.read_text().replace(old, new))
    assert expected in lanework("replay", tmp_path / "it", "--source", file, "-n", 1, status=status).stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_source_as_an_editor_saved_it(lanework, capture, tmp_path, encoding):
    text = '#include "value.h"\r\nkernel void k(global int *out) { *out = VALUE; }\r\n'
    (tmp_path / "source.cl").write_text(text, encoding=encoding)
    for flags in [], ["--dump-sources", "dumped"]:
        (tmp_path / "value.h").write_text("#define VALUE 9\n")
        capture("from_a_file", *flags)
        (tmp_path / "value.h").unlink()
        assert "bit for bit" in lanework("replay", tmp_path / "it", "-n", 1).stdout
    assert [file.read_bytes() for file in (tmp_path / "dumped").glob("k-*.cl")] == [text.encode()]


def test_long_names_stay_apart(lanework, capture, awkward, tmp_path):
    names = ["mangled" * 50 + ending for ending in "ab"]
    (tmp_path / "source.cl").write_text("".join(f"kernel void {name}(global int *x) {{ ++*x; }}" for name in names))
    report = capture("from_a_file", kernel=names[1]).stderr
    assert [line.split()[1] for line in report.split("Kernels")[1].splitlines()[2:4]] == ["1", "1"]
    assert names[1] in lanework("replay", tmp_path / "it", "-n", 1).stdout
    compared = lanework("diff", "--against", "0", "-k", names[1], awkward, "from_a_file", cwd=tmp_path)
    assert "launches compared: 1" in compared.stderr


def test_a_child_of_a_fork_is_compared_too(lanework, awkward):
    assert "agree; launches compared: 2" in lanework("diff", "--against", "0", awkward, "after_a_fork").stderr
