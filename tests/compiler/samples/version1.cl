/* The source of each versionN.bin here, made with `lanework build --emit binary` when that wrote version N. */
constant int digits[] = {1000, 200, 30};

typedef struct {
    char tag;
    float4 weights;
} settings;

kernel void other(global const float *restrict in, local float *shared, settings given, sampler_t sampler) {
    shared[get_local_id(0)] = in[get_global_id(0)] * given.weights.w;
}

kernel void run(global int *out) {
    local int root;
    root = sqrt(16.0f + get_global_id(0)) + 0.5f;
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = digits[get_local_id(0)] + digits[1] + max(digits[2], 0) + root;
}
