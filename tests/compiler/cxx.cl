/* test
only_on_cpu()
for standard in "CLC++", "CLC++2021":
    build(f"-cl-std={standard}")
    out = zeros(100, int32)
    assert run("run", 100, None, out) == ["made 42"]
    assert run("run", 100, 36, out) == []  # The last group is short.
    expect(out, arange(100) ** 2 + 3 * arange(100) + 42)
*/

/* clang-format off */
namespace shapes {
template <typename T> struct pair {
    T first, second;
    pair operator+(const pair &other) const { return {first + other.first, second + other.second}; }
};
}

struct answer {
    int value;
    answer(int half_of_it) : value(2 * half_of_it) { printf("made %d\n", value); }
};

global int seed = 21;
global answer constructed(seed);

kernel void run(global int *out) {
    int i = get_global_id(0);
    auto square = [&] { return i * i; };
    auto sum = shapes::pair<int>{square(), i} + shapes::pair<int>{constructed.value, 2 * i};
    out[i] = sum.first + sum.second;
}
