lw_add_pytest(vectorizer_passes ${CMAKE_CURRENT_SOURCE_DIR}/test_passes.py)
lw_add_test(random_kernels COMMAND ${LW_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/random_kernels.py --count 30)
lw_add_test(random_alternatives COMMAND ${LW_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/random_kernels.py
            --first 30 --count 10 --statements 10 --settings --alternatives)
lw_add_pytest(pixels test_pixels.py)
lw_add_pytest(costs test_costs.py)
lw_add_pytest(same_bits test_same_bits.py)
