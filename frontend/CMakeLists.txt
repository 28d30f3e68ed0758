tilec_component(tilec_frontend
  SOURCES source.cpp diagnostics.cpp render.cpp fixes.cpp brackets.cpp lexer.cpp literal.cpp
          parser.cpp parse_control.cpp parse_expr.cpp parse_item.cpp parse_pattern.cpp parse_type.cpp
  USES LLVMSupport)
