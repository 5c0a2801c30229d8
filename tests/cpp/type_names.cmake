# Checks that no two headers under SOURCES define a type of one name. The linker would silently
# merge their Buffer<T> or std::vector<T> code, which then has the wrong element size for one.
cmake_minimum_required(VERSION 3.24)

file(GLOB_RECURSE headers ${SOURCES}/*.hpp)
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCH "\nnamespace ([a-z_:]+)" ignored "${text}")
  set(scope ${CMAKE_MATCH_1})
  string(REGEX MATCHALL "\n(struct|class|enum class) (STRIATE_API )?[A-Za-z0-9:]+ [{:]" types "${text}")
  list(TRANSFORM types REPLACE ".* ([A-Za-z0-9:]+) .$" "${scope}::\\1")
  foreach(type IN LISTS types)
    if(DEFINED home_${type})
      message(SEND_ERROR "${type} is defined in ${header} too")
    endif()
    set(home_${type} TRUE)
  endforeach()
endforeach()
