# tilec_add_library(NAME SOURCES file... ARCHITECTURES sm_90|cpu... [INSTANCES instance...]
#                   [OPTIONS tilec-option...])
#
# Makes NAME a target that C and C++ targets can link. Each source gives them `<stem>.tile.h`.
# With several SOURCES, an instance goes to the one that has `fn <its entry>`; where that does not
# settle it, put the file's name in front: `gemm.tile:fast=gemm<bf16,128,256,64>`.
include_guard(GLOBAL)

# Sets `variable` to the words that run tilec in a custom command. The CMake variable
# TILEC_CACHE_DIR, if it is set, says where the cache is.
function(tilec_command variable)
  set(command "$<TARGET_FILE:tilec::tilec>")
  if(TILEC_CACHE_DIR)
    list(PREPEND command "${CMAKE_COMMAND}" -E env "TILEC_CACHE_DIR=${TILEC_CACHE_DIR}")
  endif()
  set(${variable} "${command}" PARENT_SCOPE)
endfunction()

function(tilec_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;ARCHITECTURES;INSTANCES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tilec_add_library(${name}): unexpected `${arg_UNPARSED_ARGUMENTS}`")
  endif()
  if(NOT arg_SOURCES OR NOT arg_ARCHITECTURES)
    message(FATAL_ERROR "tilec_add_library(${name}) needs SOURCES and ARCHITECTURES")
  endif()
  list(JOIN arg_ARCHITECTURES "," architectures)

  set(sources "")
  set(stems "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM LAST_ONLY stem)
    if(stem IN_LIST stems)
      message(FATAL_ERROR "tilec_add_library(${name}): two sources would write ${stem}.tile.h")
    endif()
    list(APPEND sources "${source}")
    list(APPEND stems "${stem}")
  endforeach()

  tilec_command(command)
  add_library(${name} INTERFACE)
  set(archives "")
  foreach(source stem IN ZIP_LISTS sources stems)
    set(instance_options "")
    foreach(instance IN LISTS arg_INSTANCES)
      _tilec_find_source(${name} "${sources}" instance owner)
      if(owner STREQUAL source)
        list(APPEND instance_options -i "${instance}")
      endif()
    endforeach()

    # A folder for each source, because each writes its own tilec.h.
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.tilec/${stem}")
    set(archive "${folder}/lib${stem}.a")
    add_custom_command(
      OUTPUT "${archive}"
      BYPRODUCTS "${folder}/${stem}.tile.h" "${folder}/tilec.h"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND ${command} "${source}" --emit static -o "${archive}" --arch "${architectures}"
              ${instance_options} --depfile "${archive}.d" ${arg_OPTIONS}
      DEPENDS "${source}" tilec::tilec
      DEPFILE "${archive}.d"
      COMMENT "Building tile kernels ${stem} for ${architectures}"
      VERBATIM)
    list(APPEND archives "${archive}")
    target_include_directories(${name} INTERFACE "${folder}")
  endforeach()

  add_custom_target(${name}_tilec ALL DEPENDS ${archives} SOURCES ${sources})
  add_dependencies(${name} ${name}_tilec)
  target_link_libraries(${name} INTERFACE ${archives} ${CMAKE_DL_LIBS} m -pthread)
  if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(${name} INTERFACE cxx_std_17)
  endif()
endfunction()

# Sets `owner_variable` to the source that an instance belongs to, and drops a file's name from the
# front of the instance.
function(_tilec_find_source name sources instance_variable owner_variable)
  set(instance "${${instance_variable}}")
  set(owners "")
  list(LENGTH sources source_count)
  if(instance MATCHES "^([^:<=]+\\.[a-z]+):([^:].*)$")
    set(file_name "${CMAKE_MATCH_1}")
    set(${instance_variable} "${CMAKE_MATCH_2}" PARENT_SCOPE)
    foreach(source IN LISTS sources)
      cmake_path(GET source FILENAME leaf)
      if(leaf STREQUAL file_name)
        list(APPEND owners "${source}")
      endif()
    endforeach()
  elseif(source_count EQUAL 1)
    set(owners "${sources}")
  else()
    string(REGEX REPLACE " *<.*" "" entry "${instance}")
    string(REGEX REPLACE ".*[=:] *" "" entry "${entry}")
    foreach(source IN LISTS sources)
      if(EXISTS "${source}")
        file(READ "${source}" text)
        string(REGEX REPLACE "//[^\n]*" "" text "${text}")
        if(text MATCHES "(^|[^A-Za-z0-9_])fn[ \t\r\n]+${entry}[ \t\r\n]*[<(]")
          list(APPEND owners "${source}")
        endif()
      endif()
    endforeach()
  endif()
  list(LENGTH owners owner_count)
  if(NOT owner_count EQUAL 1)
    message(FATAL_ERROR "tilec_add_library(${name}): `${instance}` matches ${owner_count} of the "
      "SOURCES. Check its name, or put its file's name in front, as in `gemm.tile:gemm<64>`.")
  endif()
  set(${owner_variable} "${owners}" PARENT_SCOPE)
endfunction()
