# The C++ library, its headers and the package that find_package(striate) reads.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cpp)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/striate)

install(TARGETS striate EXPORT striate INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/striate TYPE INCLUDE)
install(EXPORT striate NAMESPACE striate:: FILE striate-targets.cmake DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/striate)
if(NOT STRIATE_FFTW)
  set(unused_licences REGEX "/(fftw|gpl-3.0)[.]txt$" EXCLUDE)
endif()
install(DIRECTORY licenses DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/striate ${unused_licences})

# A static library needs FFTW at its user's link, so the copy that it was built with goes along.
if(STRIATE_FFTW AND NOT BUILD_SHARED_LIBS)
  set(fftw_file $<TARGET_FILE:striate_fftw>)
  if(STRIATE_FFTW_LIBRARY AND NOT STRIATE_BUILD_FFTW)
    file(REAL_PATH ${STRIATE_FFTW_LIBRARY} fftw_file)  # install() would copy a link as a link
  endif()
  set(fftw_name ${CMAKE_STATIC_LIBRARY_PREFIX}striate_fftw${CMAKE_STATIC_LIBRARY_SUFFIX})
  install(FILES ${fftw_file} TYPE LIB RENAME ${fftw_name})
endif()

configure_package_config_file(cmake/striate-config.cmake.in striate-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(striate-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/striate-config.cmake
              ${PROJECT_BINARY_DIR}/striate-config-version.cmake DESTINATION ${package_dir})
