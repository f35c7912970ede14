"""Valid code runs whatever befalls the compiler. A copy of the driver gets a compiler that fails at great efforts."""

import subprocess
import sys

import pytest
from fake_compiler import install_driver

INTERFERENCE = 'if is_for_code and effort < int(os.environ["FIRST_GOOD_EFFORT"]): {failure}'
CRASH, HANG, KILL = "os.abort()", "time.sleep(99)", "os.kill(os.getpid(), 9)"
SACRIFICES = {1: "without unrolling", 2: "for one work-item at a time", 3: "without optimization"}
SMALL = "compiler/cpu/pointer_loops.cl"


@pytest.fixture
def install(tmp_path, build_dir):
    def copy(failure=CRASH):
        install_driver(tmp_path, build_dir, INTERFERENCE.format(failure=failure))

    return copy


@pytest.fixture
def run(tmp_path, source_dir):
    def run_with(effort, *command, **settings):
        if command[0].endswith(".cl"):
            tests = source_dir / "tests"
            command = [sys.executable, "-B", tests / "kernels/run.py", *(tests / name for name in command)]
        environment = {
            "OCL_ICD_VENDORS": f"{tmp_path}/vendors/",
            "LANEWORK_CACHE_DIR": f"{tmp_path}/cache",
            "LANEWORK_COMPILE_RETRY": "on",
            "LANEWORK_LOG": "errors",
            "FIRST_GOOD_EFFORT": str(effort),
        }
        return subprocess.run(command, env=environment | settings, capture_output=True, text=True, check=False)

    return run_with


@pytest.mark.parametrize("effort", SACRIFICES)
def test_each_simpler_pipeline_gives_right_results(install, run, effort):
    install()
    done = run(effort, SMALL, "compiler/cpu/private_arrays.cl", "compiler/builtins/work_group.cl")
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"the kernel 'largest' was compiled {SACRIFICES[effort]}" in done.stderr
    assert "ended by signal 6" in done.stderr


def test_work_items_that_talk_stay_in_step_where_others_run_one_at_a_time(install, run):
    install()
    done = run(2, "compiler/cpu/plain_talk.cl")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("effort", SACRIFICES)
@pytest.mark.parametrize("isa", ["avx2", "sm_90"])
def test_the_command_says_what_it_gave_up(install, run, tmp_path, source_dir, isa, effort):
    install()
    command = f"{tmp_path}/bin/lanework", "build", source_dir / "tests" / SMALL, "--kernel", "largest", "--isa", isa
    done = run(effort, *command)
    assert done.returncode == 0 and SACRIFICES[effort] in done.stderr


def test_running_out_of_time_is_tried_again_too(install, run, tmp_path, source_dir):
    install(HANG)
    command = f"{tmp_path}/bin/lanework", "build", source_dir / "tests" / SMALL, "--kernel", "largest"
    done = run(1, *command, LANEWORK_COMPILE_SECONDS="2")
    assert done.returncode == 0 and "stopped after 2 s" in done.stderr


def test_without_retries_or_when_all_fail_the_launch_fails(install, run):
    install()
    for done in run(1, SMALL, LANEWORK_COMPILE_RETRY="off"), run(4, SMALL):
        assert "OUT_OF_RESOURCES" in done.stdout and "ended by signal 6" in done.stderr


def test_simple_code_is_kept_until_the_limits_change(install, run):
    install()
    run(1, SMALL)
    assert SACRIFICES[1] in run(4, SMALL).stderr
    assert "warning" not in run(0, SMALL, LANEWORK_COMPILE_MB="9000").stderr


def test_simple_code_is_not_kept_where_the_compiler_was_killed(install, run):
    install(KILL)
    assert SACRIFICES[1] in run(1, SMALL).stderr
    assert "warning" not in run(0, SMALL).stderr


def test_the_gpus_plain_pipeline_still_optimizes(install, run, tmp_path):
    install()
    source = "kernel void k(global int *x, int n) { int a = n ? x[1] : x[1] * 3; x[0] = a + x[1]; }"
    (tmp_path / "k.cl").write_text(source)
    done = run(1, f"{tmp_path}/bin/lanework", "build", tmp_path / "k.cl", "--isa", "sm_90", "--print-after", "all")
    stages = dict(stage.split(" ***", 1) for stage in done.stdout.split("; *** after ")[1:])
    assert stages["optimize-plainly"].count("load i32") < stages["keep-null-pointers"].count("load i32")
