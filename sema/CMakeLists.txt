tilec_component(tilec_sema
  SOURCES constant.cpp term.cpp decl.cpp declare.cpp names.cpp signature.cpp lower_type.cpp
          lower_constant.cpp infer.cpp solve.cpp rules.cpp check_items.cpp entry.cpp instance.cpp
          launch.cpp advice.cpp lint/unused.cpp lint/kernels.cpp
          check/fixes.cpp check/ownership.cpp
          check/body.cpp check/call.cpp check/control.cpp check/exhaustive.cpp check/expr.cpp
          check/macro.cpp check/operator.cpp check/path.cpp check/pattern.cpp
          specialise/call.cpp specialise/control.cpp specialise/expr.cpp specialise/loop.cpp
          specialise/operators.cpp specialise/outside.cpp
 specialise/pattern.cpp specialise/specialise.cpp
          specialise/values.cpp
  USES tilec_frontend
  PRECOMPILE [["sema/program.h"]] [["sema/constant.h"]])

file(GLOB core CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/stdlib/core/*.tile")
tilec_embed(tilec_sema coreLibrary ${core})
