# The tests link the mock into libraries of their own. Those in windows/ are run by `make test-windows`.
add_library(mock_driver STATIC mock_driver.c)
set_target_properties(mock_driver PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/tools/doctor)
lw_add_pytest(doctor linux)

lw_add_c_test(doctor_readers SOURCES readers.c LIBRARIES lw_doctor LABELS sanitize)
