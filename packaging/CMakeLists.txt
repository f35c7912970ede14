# An installed tree has the layout of the build tree, since the parts find each other by relative paths. So whatever
# src/ builds into bin/ or lib/ is the product, and is installed in the same place.
add_custom_target(product)

function(install_targets_below folder)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_target_property(type ${target} TYPE)
        if(type STREQUAL EXECUTABLE)
            get_target_property(place ${target} RUNTIME_OUTPUT_DIRECTORY)
        elseif(type MATCHES "SHARED|MODULE")
            get_target_property(place ${target} LIBRARY_OUTPUT_DIRECTORY)
        else()
            continue()
        endif()
        cmake_path(RELATIVE_PATH place BASE_DIRECTORY ${PROJECT_BINARY_DIR})
        if(place MATCHES "^(bin|lib)(/|$)")
            file(RELATIVE_PATH way_to_libraries /${place} /lib)
            # Or CMake would pad the build tree's path with empty entries, which mean the working directory.
            set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
            set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${way_to_libraries})
            install(TARGETS ${target} DESTINATION ${place})
            add_dependencies(product ${target})
        endif()
    endforeach()
    get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
    foreach(child IN LISTS children)
        install_targets_below(${child})
    endforeach()
endfunction()

get_directory_property(folders DIRECTORY ${PROJECT_SOURCE_DIR} SUBDIRECTORIES)
list(REMOVE_ITEM folders ${CMAKE_CURRENT_SOURCE_DIR})
foreach(folder IN LISTS folders)
    install_targets_below(${folder})
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/lib/lanework/liblanework-spirv.so DESTINATION lib/lanework)
install(SCRIPT register.cmake)

# For programs that use the FFT.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(LaneworkConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
configure_file(LaneworkConfig.cmake.in LaneworkConfig.cmake @ONLY)
configure_file(lanework-fft.pc.in lanework-fft.pc @ONLY)
set(here ${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${here}/LaneworkConfig.cmake ${here}/LaneworkConfigVersion.cmake DESTINATION lib/cmake/Lanework)
install(FILES ${here}/lanework-fft.pc DESTINATION lib/pkgconfig)
install(DIRECTORY ../include/ DESTINATION include OPTIONAL)

# For people.
add_custom_command(OUTPUT lanework.1 COMMAND lanework_command --manual > lanework.1 DEPENDS lanework_command)
add_custom_target(manual ALL DEPENDS lanework.1)
add_dependencies(product manual)
install(FILES ${here}/lanework.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME lanework)
install(FILES ../CHANGELOG.md ../LICENSE ../NOTICES.md DESTINATION share/doc/lanework)
install(FILES ../README.md DESTINATION share/doc/lanework OPTIONAL)
install(FILES ../bench/README.md DESTINATION share/doc/lanework/bench)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/lanework PATTERN CMakeLists.txt EXCLUDE)

# The licences of what we have linked in, as the system's packages give them.
function(install_licences place component)
    foreach(package libllvm15 libllvm22 libllvmspirvlib15 libtinfo6 libxxhash-dev libzstd-dev spirv-headers spirv-tools
            zlib1g-dev)
        install(FILES /usr/share/doc/${package}/copyright DESTINATION ${place} RENAME ${package}.txt OPTIONAL ${ARGN}
                COMPONENT ${component})
    endforeach()
    install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION ${place} OPTIONAL ${ARGN} COMPONENT ${component})
endfunction()
install_licences(share/doc/lanework/licenses Unspecified)

add_subdirectory(wheel)

configure_file(control.in control @ONLY)
