// The tile library's code. Each function is called once for each element of a tile, with a pointer
// to that element of each operand; describe_library.py ties them to their declarations.

extern "C" __device__ void scale_element(float *x, const float *factor) { *x *= *factor; }

extern "C" __device__ void square_element(float *x) { *x *= *x; }
extern "C" __device__ void cube_element(float *x) { *x *= *x * *x; }

extern "C" __device__ void half_ceiling(float *x) { *x = ceilf(*x * 2) / 2; }
extern "C" __device__ void half_floor(float *x) { *x = floorf(*x * 2) / 2; }

extern "C" __device__ void take_exponent(float *x, int *exponent) { *x = frexpf(*x, exponent); }

extern "C" __device__ void swap_element(float *x, const int *index, float *const *base) {
  *x = atomicExch(*base + *index, *x);
}
