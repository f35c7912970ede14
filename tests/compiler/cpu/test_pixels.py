"""The code that work on pictures gets. The .cl files beside this one check the results."""

import re

import pytest

BYTES = "global const uchar *bytes = (global const uchar *)in;"
ROW_SUM = "int sum = 0; for (int k = 0; k < 8; k++) sum += {}; out[i] = sum;"


def whole_tile(build, body, *options):
    """The function for the inside of the range, with AVX2."""
    ir = build(body, "--isa", "avx2", "--width", "16", "--print-after", "vectorize", *options)
    return re.search(r"^define [^\n]*\.x16\(.*?^}", ir, re.MULTILINE | re.DOTALL).group()


@pytest.mark.parametrize(
    "index",
    [
        "if (at < 0) at = -at;",
        "if (at < 0) at = -1 - at; if (at >= n) at = 2 * n - 1 - at;",
        "at = clamp(at, -at, 2 * n - 2 - at);",
        "if (n == 1) at = 0; else while (at < 0 || at >= n) at = at < 0 ? -at : 2 * n - 2 - at;",
        "at = at >= 0 && at < n ? at : 0;",
        "out[n + i] = 1; at = max(at, 0);",
        "at = (uint)(at + n) < get_global_size(0) ? at : 0;",
        "at -= 4 * at + n & 3;",
    ],
)
def test_a_folded_index_is_a_plain_move_inside_the_range(build, index):
    code = whole_tile(build, f"int at = i - 3; {index} out[i] = in[at];")
    assert code.count("load <8 x float>") == 2
    assert "scattered" not in code


@pytest.mark.parametrize("index", ["(index[0] ? i : n) * 64 + (index[0] ? n : i)", "(int)floor(i + in[0])"])
def test_an_index_that_is_likely_unit_stride_is_tried_as_one(build, index):
    code = whole_tile(build, f"out[i] = in[{index}];")
    assert code.count("load <8 x float>") == 2


def test_a_moving_tap_is_mirrored_only_at_the_edge(build):
    body = "float s = 0; for (int k = 0; k < n; k++) s += in[k < 3 - i ? 2 - i - k : i - 3 + k]; out[i] = s;"
    assert "scattered" not in whole_tile(build, body)


def test_a_grid_stride_loop_needs_no_masks_in_most_tiles(build):
    body = "float s = 0; for (int k = i; k < n; k += get_global_size(0)) s += in[k]; out[i] = s;"
    assert "masked" not in whole_tile(build, body)


def test_channels_of_two_types_share_their_moves(build):
    body = "vstore3(vload3(0, in + 4 * i) * 2, 0, out + 4 * i); ((global int *)out)[4 * i + 3] = index[i];"
    assert "masked" not in whole_tile(build, body)


def test_a_masked_gather_keeps_its_narrow_offsets(build):
    body = "if (in[i] > 0) out[i] = in[index[i]] * in[index[i] + 1];"
    assert "<8 x ptr" not in build(body, "--isa=avx2", "--width=8", "--emit=ir")


def test_every_other_local_pixel_is_no_row_of_its_own(build):
    body = """local float4 a[128]; a[t] = a[t + 64] = vload4(i, in); barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < n; k++) out[i] += dot(a[2 * t + k], a[2 * t + k]);"""
    assert "scatter" not in build(body, "--group-size", "64", "--json")


def test_a_short_row_takes_two_moves(build):
    assert whole_tile(build, "out[i] = in[t / 21 * n + t % 21];", "--group-size", "64").count("load <8 x float>") == 4


def test_a_gathered_pixel_is_one_move(build):
    code = whole_tile(build, BYTES + "uchar3 p = vload3(0, bytes + index[i]); out[i] = p.x + p.y * p.z;")
    assert code.count("load i32, ptr addrspace(1)") == 16


def test_neighbouring_pixels_move_by_blocks(build):
    code = whole_tile(build, BYTES + "uchar3 p = vload3(i, bytes); out[i] = p.x + p.y * p.z;")
    assert code.count("load <16 x i8>") == 4


@pytest.mark.parametrize(
    ("body", "instruction"),
    [
        ("constant float taps[11] = {1, 5, 3}; out[i] = taps[index[i]];", "vpermps|vpermd"),
        ("out[i] = in[index[i] & 15];", "vpermps|vpermd"),
        ("out[i] = in[(int)(i * in[0])];", "vpermps|vpermd"),
        (BYTES + "((global uchar *)out)[i] = bytes[bytes[n + i]];", "vpshufb"),
        ("((global uchar *)out)[i] = convert_uchar_sat_rte(in[i]);", "vcvtps2dq"),
        (BYTES + ROW_SUM.format("abs(bytes[i * n + k] - bytes[k])"), "vpsadbw"),
        (BYTES + ROW_SUM.format("(char)bytes[i * n + k] * (char)bytes[k]"), r"vpsraw(?s:.*)vpmaddwd"),
        ("out[i] = in[(i + 1) % n];", "vgatherdps|vpgatherdd"),
        ("out[i] = in[4 * i] * in[4 * i + 1] + in[4 * i + 2] * in[4 * i + 3];", "vinsertf128"),
    ],
)
def test_instruction(build, body, instruction):
    assert re.search(instruction, build(body, "--isa", "avx2", "--emit", "asm"))


@pytest.mark.parametrize(("group", "prefetches"), [("16x16", True), ("256x1", False)])
def test_short_rows_of_a_group_are_prefetched(build, group, prefetches):
    body = "int at = get_global_id(1) * n + i; out[at] = in[at]; barrier(CLK_GLOBAL_MEM_FENCE); out[at + 1] += t;"
    assert ("prefetch" in build(body, "--group-size", group, "--emit", "asm")) == prefetches
