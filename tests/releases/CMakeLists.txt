lw_add_c_test(releases_layouts SOURCES layouts.c ${PROJECT_SOURCE_DIR}/src/driver/runtime/cache.c)
lw_add_pytest(releases test_releases.py)
