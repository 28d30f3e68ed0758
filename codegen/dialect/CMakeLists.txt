file(GLOB definitions CONFIGURE_DEPENDS *.td)
list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
set(generated "")
foreach(part dialect enum attrdef typedef op-interface op)
  set(input dialect.td)
  if(part STREQUAL "op-interface") # generated only from the file that defines it
    set(input base.td)
  endif()
  foreach(half decls defs)
    add_custom_command(OUTPUT ${part}-${half}.inc
      COMMAND mlir-tblgen -gen-${part}-${half} ${includes} "-I${CMAKE_CURRENT_SOURCE_DIR}"
        -attrdefs-dialect=cuda_tile -typedefs-dialect=cuda_tile --write-if-changed
        "${CMAKE_CURRENT_SOURCE_DIR}/${input}" -o ${part}-${half}.inc
      DEPENDS ${definitions} VERBATIM)
    list(APPEND generated ${part}-${half}.inc)
  endforeach()
endforeach()

tilec_component(tilec_dialect
  SOURCES dialect.cpp ops.cpp syntax.cpp verifiers.cpp ${generated}
  USES MLIRIR MLIRInferTypeOpInterface MLIRSideEffectInterfaces
  PRECOMPILE dialect.h)
