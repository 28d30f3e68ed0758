"""Made the .npy files in this folder. It needs NumPy, which the tests do not."""

import numpy as np

for name in "bool i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split():
    kind = np.dtype(name)
    limits = np.finfo(kind) if kind.kind == "f" else np.iinfo("u1" if name == "bool" else kind)
    np.save(name, np.array([[0, 1, 2], [3, limits.min, limits.max]], kind))
cube = np.arange(24).reshape(2, 3, 4)
np.save("cube", cube.astype("<i2"))
for version, array in [(2, np.asfortranarray(cube.astype(">i2"))), (3, np.asfortranarray(cube))]:
    with open(f"cube_v{version}.npy", "wb") as file:
        np.lib.format.write_array(file, array, (version, 0))
np.save("thirds", np.array([[1 / 3, -1e300, 1e-300]]))
np.save("scalar", np.float16(42))
np.save("complex", np.zeros((1, 1), "c8"))
np.save("record", np.zeros(1, "i4,f4"))
