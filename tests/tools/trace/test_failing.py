"""A program hears of a command's late failure from the same call, alone and under each tool."""

import subprocess

import pytest


@pytest.mark.parametrize("tool", ["", "trace", "trace --finish", "trace --capture k:2", "diff --against 0"])
@pytest.mark.parametrize(
    "behavior",
    [
        "told_by_finish",
        "told_while_another_thread_waits",
        "told_by_a_read",
        "told_by_a_map",
        "event_released_early",
        "event_released_late",
        "event_kept",
        "gate_failed",
    ],
)
def test_the_same_call_tells(build_dir, tmp_path, tool, behavior):
    front = [build_dir / "bin/lanework", *tool.split()] if tool else []
    command = [*front, build_dir / "tests/tools/trace/trace_failing", behavior]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert " 0 failed checks" in result.stderr, result.stderr
