// Atomic sums, gathered in each thread or combined across lanes.
/* test
for counters, items in (5000, 20000), (20000, 300000):
    bins, keys = zeros(counters, uint32), random(int32, items, 0, counters)
    run("count", items, None, bins, keys)
    expect(bins, bincount(keys, minlength=counters))

sizes, total, places = random(int32, 1000, 0, 32), zeros(1, int32), zeros(1000, int32)
run("reserve", 1000, None, total, places, sizes)
taken = sizes % 2 == 1
order = argsort(places[taken])
expect(places[taken][order], cumsum(sizes[taken][order]) - sizes[taken][order])
expect(total, sizes[taken].sum())
*/
// More counters than a thread's table of sums has slots.
kernel void count(global uint *bins, global const int *keys) {
    atomic_inc(&bins[keys[get_global_id(0)]]);
}

kernel void reserve(global int *total, global int *places, global const int *sizes) {
    int i = get_global_id(0);
    if (sizes[i] & 1)
        places[i] = atomic_add(total, sizes[i]);
}
