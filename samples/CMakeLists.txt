set(TILEC_SAMPLE_ARCHITECTURES sm_90 CACHE STRING "The GPUs that the samples and the GPU suite are built for")

tilec_add_library(sample_kernels
  SOURCES gemm.tile rms_norm.tile saxpy.tile softmax.tile split_k.tile

  ARCHITECTURES ${TILEC_SAMPLE_ARCHITECTURES} cpu
  OPTIONS --lineinfo)
tilec_add_library(attention_kernel
  SOURCES attention.tile
  ARCHITECTURES ${TILEC_SAMPLE_ARCHITECTURES} cpu
  OPTIONS --lineinfo)

tilec_program(attention_on_cpu SOURCES attention_on_cpu.cpp USES attention_kernel)
add_test(NAME attention_on_cpu COMMAND attention_on_cpu)
