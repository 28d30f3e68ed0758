# Only rounding.cpp needs libm.
target_sources(tilec_runtime PRIVATE pool.cpp print.cpp rounding.cpp run.cpp sanitizer.cpp)
