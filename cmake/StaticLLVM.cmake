# Finds LLVM and MLIR and makes their targets link statically: loading libLLVM.so and libMLIR.so
# would take ten times as long as checking a kernel.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(MLIR REQUIRED CONFIG HINTS "${LLVM_LIBRARY_DIR}/cmake/mlir")

# Debian's targets name the shared libraries, and a solver that nothing here calls.
foreach(target IN LISTS MLIR_EXPORTED_TARGETS ITEMS LLVMSupport LLVMSupportLSP)
  get_target_property(type ${target} TYPE)
  get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
  if(type STREQUAL "STATIC_LIBRARY" AND libraries)
    list(FILTER libraries EXCLUDE REGEX "^MLIR$|libz3")
    list(TRANSFORM libraries REPLACE "^LLVM$" "LLVMSupport")
    list(TRANSFORM libraries REPLACE "^zstd::libzstd_shared$" "zstd::libzstd_static")
    list(TRANSFORM libraries REPLACE "^ZLIB::ZLIB$" "-l:libz.a")
    set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
  endif()
endforeach()
