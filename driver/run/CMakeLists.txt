tilec_component(tilec_run
  SOURCES arguments.cpp array.cpp device.cpp executable.cpp instance.cpp npy.cpp run.cpp test.cpp
  USES tilec_driver LLVMOrcJIT)
