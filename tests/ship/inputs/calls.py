"""Calls libraries in the current folder through TVM-FFI, with NumPy as the reference."""

import ctypes
import unittest

import numpy as np
import tvm_ffi

calls = tvm_ffi.load_module("./libcalls.so")
saxpy = tvm_ffi.load_module("./libsaxpy.so")
split_k = tvm_ffi.load_module("./libsplit_k.so")
random = np.random.default_rng(1)


class OnTheCpu(unittest.TestCase):
    def test_an_only_instance_has_its_entrys_name_too(self):
        x, y = np.arange(3000, dtype="f4"), np.ones(3000, "f4")
        self.assertIsNone(saxpy.saxpy(y, 0.5, x))
        saxpy.saxpy_1024(y, 2, x)
        np.testing.assert_array_equal(y, 2.5 * x + 1)
        self.assertFalse(calls.implements_function("copy"))

    def test_a_host_function(self):
        a, b = (random.standard_normal(shape).astype("f2") for shape in [(24, 700), (700, 40)])
        c = np.zeros((24, 40), "f2")
        split_k.split_k(c, a, b)
        np.testing.assert_allclose(c, a.astype("f8") @ b.astype("f8"), rtol=1e-3, atol=1e-3)

    def test_element_types_and_strides(self):
        types = dict(bool="?", i8="i1", u16="u2", i64="i8", f16="f2", f32="f4", f64="f8")
        for name, dtype in types.items():
            given = random.integers(0, 100, (20, 9)).astype(dtype)[1::2, 2:].T
            copy = np.zeros(given.shape, dtype)
            calls[f"copy_{name}"](copy, given)
            np.testing.assert_array_equal(copy, given)

    def test_scalars(self):
        out = np.zeros(1)
        for flag, sign in [(True, 1), (False, -1)]:
            calls.scalars(out, 0.125, 42, -128, 2**32 - 1, flag, 2**-10, 1.5)
            self.assertEqual(out[0], sign * (0.125 + 42 - 128 + 2**32 - 1 + 2**-10 + 1.5))

    def test_a_grid_comes_first(self):
        calls.blocks(3, 311)
        calls.blocks((2, 3, 4), 234)
        self.assertRaisesRegex(RuntimeError, "calls.tile", calls.blocks, (2, 3), 234)
        for grid in [(), (1, 1, 1, 1), (1, 1.0), "3"]:
            self.assertRaisesRegex(TypeError, "the grid must be", calls.blocks, grid, 111)

    def test_a_pointer_takes_a_tensor_or_none(self):
        out = np.zeros(1, "i4")
        calls.first(out, np.array([7, 8], "i4")[1:], True)
        self.assertEqual(out[0], 8)
        calls.first(out, None, False)
        self.assertEqual(out[0], -1)
        self.assertRaisesRegex(TypeError, "must have i32", calls.first, out, np.ones(1), True)

    def test_mistakes_are_exceptions_and_nothing_runs(self):
        x, y = np.ones(8, "f4"), np.zeros(8, "f4")
        for kind, text, arguments in [
            (TypeError, r"must be \(y, a, x\), but the call has 2", (y, 1)),
            (TypeError, "`x` must have f32 elements, but has f16", (y, 1, x.astype("f2"))),
            (TypeError, "`x` must have f32 elements", (y, 1, x.astype("c8"))),
            (TypeError, "`x` must have rank 1", (y, 1, x.reshape(2, 4))),
            (TypeError, "`x` must be a tensor", (y, 1, [1.0])),
            (TypeError, "`a` must be a scalar of type f32", (y, x, x)),
            (ValueError, "a precondition needs .*saxpy.tile:2", (y, 1, x[:4])),
            (ValueError, "must not overlap", (y, 1, y)),
            (ValueError, "negative", (y, 1, x[::-1])),
        ]:
            self.assertRaisesRegex(kind, text, saxpy.saxpy, *arguments)
        self.assertFalse(y.any())
        for text, numbers in [
            ("`c` is 128, which i8 cannot hold", (128, 0, True)),
            ("`d` is -1, which u32 cannot hold", (0, -1, True)),
            ("`c` must be a scalar of type i8", (1.0, 0, True)),
            ("`e` must be a scalar of type bool", (0, 0, 2)),
        ]:
            with self.assertRaisesRegex(TypeError, text):
                calls.scalars(np.zeros(1), 0, 0, *numbers, 0, 0)


def on_device(kind, index):
    """Host memory that claims to be elsewhere, which the mock driver never reads."""
    capsule = np.zeros(8, "f4").__dlpack__()
    contents = ctypes.pythonapi.PyCapsule_GetPointer
    contents.restype, contents.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    (ctypes.c_int32 * 2).from_address(contents(capsule, b"dltensor") + 8)[:] = kind, index
    return tvm_ffi.from_dlpack(capsule)


class OnTheMockDriver(unittest.TestCase):
    """Its GPU 0 is sm_90, as the library is, and its GPU 1 is sm_100."""

    def test_the_tensors_choose_the_gpu(self):
        for _ in range(2):
            saxpy.saxpy(on_device(2, 0), 1, on_device(2, 0))
            with self.assertRaisesRegex(RuntimeError, "GPU 1 .* is sm_100"):
                saxpy.saxpy(on_device(2, 1), 1, on_device(2, 1))

    def test_the_current_stream_is_used(self):
        context = ctypes.c_void_p()
        ctypes.CDLL("libcuda.so.1").cuDevicePrimaryCtxRetain(ctypes.byref(context), 1)
        stream_of_gpu_1 = ctypes.addressof(context)
        with tvm_ffi.use_raw_stream(tvm_ffi.device("cuda:0"), stream_of_gpu_1):
            with self.assertRaisesRegex(RuntimeError, "GPU 1 .* is sm_100"):
                saxpy.saxpy(on_device(2, 0), 1, on_device(2, 0))

    def test_devices_must_agree(self):
        for x, text in [((2, 1), "same device"), ((1, 0), "same device"), ((10, 0), "neither")]:
            self.assertRaisesRegex(ValueError, text, saxpy.saxpy, on_device(2, 0), 1, on_device(*x))


unittest.main()
