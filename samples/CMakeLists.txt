set(TILEC_SAMPLE_ARCHITECTURES sm_90 CACHE STRING "What the samples and the GPU suite are built for")

tilec_add_library(sample_kernels
  SOURCES attention.tile gemm.tile rms_norm.tile saxpy.tile softmax.tile
  ARCHITECTURES ${TILEC_SAMPLE_ARCHITECTURES}
  OPTIONS --lineinfo)
