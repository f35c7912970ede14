lw_add_layer(lanework_command EXECUTABLE
    USES lw_abi lw_bench_report lw_client lw_fft_files lw_trace_capture lw_trace_report lw_doctor)
set_target_properties(lanework_command PROPERTIES OUTPUT_NAME lanework)
