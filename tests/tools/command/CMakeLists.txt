add_library(broken_driver MODULE broken_driver.c)
set_target_properties(broken_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

lw_add_pytest(cli test_command.py)
lw_add_pytest(cli_bench test_bench.py)
lw_add_pytest(cli_clangd test_clangd.py)
lw_add_pytest(cli_as_gpu test_as_gpu.py)
