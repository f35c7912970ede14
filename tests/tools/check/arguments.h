/* What subject.c gives every kernel. Each runs 64 work-items in groups of 16, twice. */
#define ARGUMENTS                                                                                              \
    global int *a, global int *b, global int *read_only_data, global int *write_only_data, global int *fresh,  \
        global int *half_fresh, global int *part_of_a, global int *none, global int *svm, constant int *table, \
        local int *shared, int n

#define I get_global_id(0)
#define T get_local_id(0)

typedef struct {
    char tag;
    int value;
    float pair[2];
} record;
