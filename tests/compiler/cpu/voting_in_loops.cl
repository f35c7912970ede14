// Each round serves the work-items that share a key, and only those are active until they have left the loop.
/* test
widest = 64 if queue.device.type == cl.device_type.CPU else 16
for size, options in (8, ""), (32, "-cl-opt-disable"), (widest, ""):
    keys = random(int32, (64 // size, size), 0, 3)
    alike = (keys[:, :, None] == keys[:, None, :]).sum(2)
    build(f"-cl-std=CL3.0 {options} -DSIZE={size}")
    names = "breaking flagged continuing returning through_helper nested out_of_two between_barriers"
    # SPIR-V has the same blocks for `working_first` as for a vote behind `while (key) key--;`.
    for name in f"{names} in_macro jumping_back before_barrier {'' if is_spirv else 'working_first'}".split():
        out = zeros(64, int32)
        run(name, 64, 64, out, keys)
        expect(out, alike)
    for name in "afterwards", "after_continuing", "after_macro_loop", "after_condition":
        out = zeros(64, int32)
        run(name, 64, 64, out, keys)
        expect(out, size)
*/
#define KERNEL __attribute__((intel_reqd_sub_group_size(SIZE))) kernel

int count_active(void) {
    return sub_group_ballot_bit_count(sub_group_ballot(1));
}

KERNEL void breaking(global int *out, global const int *keys) {
    int key = keys[get_global_id(0)];
    for (;;) {
        if (key == sub_group_broadcast_first(key)) {
            out[get_global_id(0)] = sub_group_non_uniform_reduce_add(1);
            break;
        }
    }
}

KERNEL void flagged(global int *out, global const int *keys) {
    int key = keys[get_global_id(0)], done = 0;
    do {
        if (key == sub_group_broadcast_first(key)) {
            out[get_global_id(0)] = count_active();
            done = 1;
        }
    } while (!done);
}

KERNEL void continuing(global int *out, global const int *keys) {
    int key = keys[get_global_id(0)];
    for (;;) {
        if (key != sub_group_broadcast_first(key))
            continue;
        out[get_global_id(0)] = count_active();
        break;
    }
}

int count_alike(int key) {
    while (true)
        if (key == sub_group_broadcast_first(key))
            return count_active();
}

KERNEL void returning(global int *out, global const int *keys) {
    out[get_global_id(0)] = count_alike(keys[get_global_id(0)]);
}

bool serve(global int *out, int key) {
    if (key != sub_group_broadcast_first(key))
        return false;
    *out = count_active();
    return true;
}

KERNEL void through_helper(global int *out, global const int *keys) {
    while (!serve(out + get_global_id(0), keys[get_global_id(0)]))
        continue;
}

KERNEL void nested(global int *out, global const int *keys) {
    int key = keys[get_global_id(0)];
    for (int high = 0;; high += 2) {
        for (int low = 0; low < 2; low++) {
            if (key == high + low) {
                out[get_global_id(0)] = count_active();
                return;
            }
        }
    }
}

KERNEL void out_of_two(global int *out, global const int *keys) {
    int key = keys[get_global_id(0)], high = 0, low;
    while (true) {
        low = 0;
        while (low < 2) {
            if (key == high + low) {
                out[get_global_id(0)] = count_active();
                return;
            }
            low++;
        }
        high += 2;
    }
}

KERNEL void between_barriers(global int *out, global const int *keys) {
    for (int round = 0; round <= keys[0]; round++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[get_global_id(0)] = count_alike(keys[get_global_id(0)] + round);
    }
}

#define SERVE(key, within, behind)                 \
    while (true) {                                 \
        if (key != sub_group_broadcast_first(key)) \
            continue;                              \
        within;                                    \
        break;                                     \
    }                                              \
    behind

KERNEL void in_macro(global int *out, global const int *keys) {
    int key = keys[get_global_id(0)];
    SERVE(key, out[get_global_id(0)] = count_active(), );
}

KERNEL void working_first(global int *out, global const int *keys) {
    for (int key = keys[get_global_id(0)];;) {
        if (key) {
            key--;
            continue;
        }
        out[get_global_id(0)] = count_active();
        return;
    }
}

KERNEL void jumping_back(global int *out, global const int *keys) {
    int key = keys[get_global_id(0)];
again:
    if (key-- == 0) {
        out[get_global_id(0)] = count_active();
        return;
    }
    goto again;
}

KERNEL void before_barrier(global int *out, global const int *keys) {
    for (int round = 0;; round++) {
        if (keys[get_global_id(0)] == round) {
            out[get_global_id(0)] = count_active();
            return;
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

// Behind the loop, all are back.
KERNEL void afterwards(global int *out, global const int *keys) {
    int key = keys[get_global_id(0)];
    for (;;)
        if (key == sub_group_broadcast_first(key))
            break;
    out[get_global_id(0)] = count_active();
}

KERNEL void after_continuing(global int *out, global const int *keys) {
    int key = keys[get_global_id(0)];
    for (;;) {
        if (key != sub_group_broadcast_first(key))
            continue;
        break;
    }
    out[get_global_id(0)] = count_active();
}

KERNEL void after_macro_loop(global int *out, global const int *keys) {
    int key = keys[get_global_id(0)];
    SERVE(key, , out[get_global_id(0)] = count_active());
}

KERNEL void after_condition(global int *out, global const int *keys) {
    int key = keys[get_global_id(0)];
    while (key != sub_group_broadcast_first(key))
        continue;
    out[get_global_id(0)] = count_active();
    do
        out[get_global_id(0)] *= 1;
    while (0);
}
