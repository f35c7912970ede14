/* The math of `lanework bench`. Both the host program and the kernel include this file. */

/* The length of a cubic curve between 0 and 1, by the midpoint rule. */
static inline float arithmetic_bound(float a, float b) {
    const int steps = 32;
    float bend = sin(3 * a), rise = exp(-b);
    float sum = 0;
    for (int i = 0; i < steps; i++) {
        float t = (i + 0.5f) / steps;
        float slope = (a * t + bend) * t + rise;
        sum += sqrt(1 + slope * slope);
    }
    return sum / steps;
}

static inline float memory_bound(float a, float b) {
    return 2.5f * a + b;
}
