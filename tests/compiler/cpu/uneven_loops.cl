// Loops of very uneven length. With a tactic that refills lanes, each work-item must still run once, with its own values.
/* test
def steps(number):
    count = 0
    while number > 1 and count < 90:
        number, count = 3 * number + 1 if number % 2 else number // 2, count + 1
    return count

for size, group, offset in (5003, None, None), (4096, 64, None), (3000, None, 7):
    numbers = random(uint32, 5100, 0, 3000)
    out = full(5100, 5, int32)
    run("collatz", size, group, out, numbers, 90, offset=offset)
    ids = arange(5100)
    is_run = (ids >= (offset or 0)) & (ids < size + (offset or 0)) & (numbers % 7 != 0)
    expect(out, 5 + where(is_run, array([steps(int(number)) for number in numbers]) + 100 * ids, 0))

lengths = random(int32, (9, 700), 0, 40)
out = zeros((9, 700), int32)
run("with_array", (700, 9), None, out, lengths)
expect(out, lengths * (lengths - 1) // 2 + arange(9)[:, None] * lengths + lengths % 3)
*/
kernel void collatz(global int *out, global const uint *numbers, int most) {
    int i = get_global_id(0), count = 0;
    uint number = numbers[i];
    if (number % 7 == 0)
        return;
    while (number > 1) {
        number = number & 1 ? 3 * number + 1 : number / 2;
        if (++count == most)
            break;
    }
    out[i] += count + 100 * i;
}

kernel void with_array(global int *out, global const int *lengths) {
    int i = get_global_id(1) * get_global_size(0) + get_global_id(0), own[40], sum = 0;
    for (int k = 0; k < lengths[i]; k++)
        own[k] = k + get_global_id(1);
    for (int k = lengths[i]; k-- > 0;)
        sum += own[k];
    for (int k = 0; k < lengths[i] % 3; k++)
        sum++;
    out[i] = sum;
}
