# tilec_add_library(NAME SOURCES file... ARCHITECTURES sm_90|cpu... [INSTANCES instance...]
#                   [SCAN c++-source...] [OPTIONS tilec-option...])
#
# Makes NAME a target that C and C++ targets can link. Each source gives them `<stem>.tile.h`.
# With several SOURCES, an instance goes to the one that has `fn <its entry>`; where that does not
# settle it, put the file's name in front: `gemm.tile:fast=gemm<bf16,128,256,64>`.
# SCAN adds the instances that those C++ sources call.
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
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;ARCHITECTURES;INSTANCES;SCAN;OPTIONS")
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
  set(drafts "")
  set(draft_stamps "")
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
    set(scan_options "")
    set(called_instances "")
    if(arg_SCAN)
      # tilec-scan looks for a folder of this name in each folder of headers.
      set(draft "${folder}/tilec-draft/${stem}.tile.h")
      set(stamp "${folder}/tilec-draft/stamp")
      add_custom_command(
        OUTPUT "${stamp}"
        BYPRODUCTS "${draft}" "${folder}/tilec-draft/tilec.h"
        COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}/tilec-draft"
        COMMAND ${command} "${source}" --emit draft -o "${stamp}" ${instance_options}
                --depfile "${stamp}.d" ${arg_OPTIONS}
        DEPENDS "${source}" tilec::tilec
        DEPFILE "${stamp}.d"
        COMMENT "Listing tile kernels ${stem}"
        VERBATIM)
      list(APPEND drafts "${draft}")
      list(APPEND draft_stamps "${stamp}")
      set(scan_options --calls "${draft}.calls")
      set(called_instances "${draft}.instances")
    endif()
    add_custom_command(
      OUTPUT "${archive}"
      BYPRODUCTS "${folder}/${stem}.tile.h" "${folder}/tilec.h"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND ${command} "${source}" --emit static -o "${archive}" --arch "${architectures}"
              ${instance_options} ${scan_options} --depfile "${archive}.d" ${arg_OPTIONS}
      DEPENDS "${source}" tilec::tilec ${called_instances}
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

  # A scanned source may include any library's header, so every scan waits for this target.
  if(NOT TARGET tilec_before_scan)
    add_custom_target(tilec_before_scan)
  endif()
  if(arg_SCAN)
    add_custom_target(${name}_tilec_draft DEPENDS ${draft_stamps})
    add_dependencies(tilec_before_scan ${name}_tilec_draft)
    _tilec_add_scan(${name} "${arg_SCAN}" "${drafts}")
  else()
    add_dependencies(tilec_before_scan ${name}_tilec)
  endif()
endfunction()

# Writes, beside each draft header, the instances that the C++ sources call.
function(_tilec_add_scan name scanned drafts)
  if(NOT TARGET tilec::tilec-scan)
    message(FATAL_ERROR "tilec_add_library(${name}): SCAN needs tilec-scan, and this tilec was "
      "built without Clang's development files. Name the instances with INSTANCES.")
  endif()
  set(sources "")
  foreach(source IN LISTS scanned)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources "${source}")
  endforeach()
  list(TRANSFORM drafts PREPEND "--draft=" OUTPUT_VARIABLE draft_options)
  list(TRANSFORM drafts APPEND ".calls" OUTPUT_VARIABLE calls)
  list(TRANSFORM drafts APPEND ".instances" OUTPUT_VARIABLE instances)
  set(database "${CMAKE_BINARY_DIR}/compile_commands.json")
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${name}.tilec/scan.stamp")
  add_custom_command(
    OUTPUT "${stamp}"
    BYPRODUCTS ${calls} ${instances}
    COMMAND tilec::tilec-scan -p "${database}" -o "${stamp}" ${draft_options} ${sources}
    DEPENDS ${sources} ${drafts} "${database}" tilec::tilec-scan
    DEPFILE "${stamp}.d"
    COMMENT "Scanning C++ for calls of ${name}"
    VERBATIM)
  add_custom_target(${name}_tilec_scan DEPENDS "${stamp}")
  add_dependencies(${name}_tilec_scan tilec_before_scan)
  add_dependencies(${name}_tilec ${name}_tilec_scan)
  # The targets that compile the sources may not exist yet.
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
    CALL _tilec_export_compile_commands "${CMAKE_SOURCE_DIR}")
endfunction()

function(_tilec_export_compile_commands folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _tilec_export_compile_commands("${child}")
  endforeach()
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
