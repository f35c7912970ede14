"""`lanework build --costs`."""

import re

SOURCE = """kernel void k(global float *x, int n) {
    int i = get_global_id(0);
    x[i] = sin(x[i]);
    barrier(CLK_GLOBAL_MEM_FENCE);
    x[i + n] = sub_group_reduce_add(x[i ^ 1]);
}"""


def test_the_cheapest_candidate_is_chosen(lanework):
    options = "--options=-cl-std=CL3.0", "--isa", "avx2", "--group-size", "64"
    free, forced = lanework("build", "-", "--costs", *options, input=SOURCE).stdout.split("k, region ")[1:]
    candidates = re.findall(r"(\S+) +(\S+) +([\d.]+)\n", free)
    vector, parts, _ = min(candidates, key=lambda row: float(row[2]))
    assert len(candidates) > 2 and ("1x1x1", "1x1x1") == candidates[0][:2]
    assert f"chosen: vector {vector}, parts {parts}" in free and vector == "8x1x1"
    assert forced == "1\n  needed: vector 8x1x1, parts 1x1x1\n"


def test_a_gpu_has_no_costs(lanework):
    assert "is for the CPU" in lanework("build", "-", "--costs", "--isa", "sm_90", input=SOURCE, status=2).stderr


def chosen_parts(lanework, source):
    printed = lanework("build", "-", "--costs", "--isa", "avx2", "--group-size", "64", input=source).stdout
    along_x, along_y = re.search(r"chosen: vector 8x1x1, parts (\d+)x(\d+)", printed).groups()
    return int(along_x) * int(along_y)


def test_a_loop_keeps_its_sums_in_registers(lanework):
    source = """kernel void k(global float *out, global const float *a, global const float *b, int n) {
        int i = get_global_id(0);
        float sums[4][2] = {0};
        for (int k = 0; k < n; k++)
            for (int row = 0; row < 4; row++)
                for (int column = 0; column < 2; column++)
                    sums[row][column] += a[i + 8 * k + 512 * row] * b[2 * k + column];
        for (int j = 0; j < 8; j++)
            out[j * n + i] = sums[j / 2][j % 2];
    }"""
    assert chosen_parts(lanework, source) == 1
