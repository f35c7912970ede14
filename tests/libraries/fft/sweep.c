/* The long accuracy tests, which `make test-fft` runs: sweep SUITE FIRST LAST [STEP].
 *
 *     lengths  each length, forward in single precision
 *     double   each length, inverse in double precision
 *     long     seeded long and prime lengths
 *     shapes   seeded kinds, ranks and layouts
 *     poses    small ones of those, planned as for other devices */
#include "verify.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double check_length(size_t length) {
    lw_fft_description description = describe(LW_FFT_FORWARD, 19, length, 0, 0);
    return verify(&description, AS_ITSELF);
}

static double check_double_length(size_t length) {
    lw_fft_description description = describe(LW_FFT_INVERSE, 3, length, 0, 0);
    description.precision = LW_FFT_DOUBLE;
    return verify(&description, AS_ITSELF);
}

static bool is_prime(size_t number) {
    for (size_t factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return false;
    return true;
}

static double check_long(size_t number) {
    uint64_t seed = number;
    size_t length = (size_t)(4096 * pow(512, ldexp((double)next_random(&seed), -53)));
    while (number % 3 == 0 && !is_prime(length))
        length++;
    size_t smooth = 1;
    while (2 * smooth < length)
        smooth *= (size_t[]){2, 2, 2, 3, 3, 5, 7, 11, 13}[next_random(&seed) % 9];
    length = number % 3 == 1 ? smooth : length;
    lw_fft_description description = describe(next_random(&seed) % 4, 1 + (length < 100000), length, 0, 0);
    description.precision = next_random(&seed) % 2;
    return verify(&description, AS_ITSELF);
}

static double check_shape(size_t number) {
    lw_fft_description description = random_description(number, 300000);
    return verify(&description, AS_ITSELF);
}

static double check_pose(size_t number) {
    lw_fft_description description = random_description(number, 20000);
    return verify(&description, AS_GPU + number % (POSES - AS_GPU));
}

static const struct {
    const char *name;
    double (*check)(size_t number);
} suites[] = {
    {"lengths", check_length}, {"double", check_double_length}, {"long", check_long},
    {"shapes", check_shape},   {"poses", check_pose},
};

int main(int count, char **words) {
    for (size_t i = 0; count >= 4 && i < LW_COUNT(suites); i++) {
        if (strcmp(words[1], suites[i].name))
            continue;
        size_t last = strtoul(words[3], NULL, 10), step = count > 4 ? strtoul(words[4], NULL, 10) : 1;
        size_t checked = 0, failed = 0;
        double worst = 0;
        for (size_t number = strtoul(words[2], NULL, 10); number <= last; number += LW_MAX(step, 1), checked++) {
            double share = suites[i].check(number);
            worst = fmax(worst, share);
            if (!(share <= 1))
                printf("%s %zu failed\n", words[1], number);
            failed += !(share <= 1);
        }
        printf("%s %s to %s: %zu checked, %zu failed; the worst error is %.2f of its limit\n", words[1], words[2],
               words[3], checked, failed, worst);
        return failed != 0;
    }
    fputs("usage: sweep lengths|double|long|shapes|poses FIRST LAST [STEP]\n", stderr);
    return 2;
}
