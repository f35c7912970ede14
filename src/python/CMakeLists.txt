# The package is laid out in python/lanework of the build tree as it is in a wheel, so PYTHONPATH can name it there.
set(package ${PROJECT_BINARY_DIR}/python/lanework)
file(MAKE_DIRECTORY ${package})
file(GLOB parts CONFIGURE_DEPENDS lanework/*.py lanework/*.pyi lanework/py.typed lanework/fft)
foreach(part IN LISTS parts ITEMS ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib)
    cmake_path(GET part FILENAME name)
    file(CREATE_LINK ${part} ${package}/${name} SYMBOLIC)
endforeach()

lw_add_layer(lw_python_plan STATIC FOLDERS plan USES lw_fft lw_client)
target_include_directories(lw_python_plan SYSTEM PUBLIC ${Python_INCLUDE_DIRS})
target_compile_definitions(lw_python_plan PUBLIC Py_LIMITED_API=0x030B0000)

# Each has the FFT for itself, since one calls the driver and the other PyOpenCL's loader.
foreach(module host device)
    lw_add_layer(lw_python_${module} MODULE FOLDERS ${module} USES lw_python_plan)
    set_target_properties(lw_python_${module} PROPERTIES
        PREFIX "" OUTPUT_NAME _${module}.abi3 LIBRARY_OUTPUT_DIRECTORY ${package})
endforeach()
add_custom_target(python DEPENDS lw_python_host lw_python_device lw_driver lanework-compile)
