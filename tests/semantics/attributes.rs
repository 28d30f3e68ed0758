// An entry's attribute needs no parentheses, a flag needs no value, and an unknown key is an error.
// RUN: %run %s -i plain y=zeros:2 | FileCheck %s --check-prefix PLAIN
// RUN: not tilec %s -i denied --emit mlir -o %t 2>&1 | FileCheck %s --check-prefix DENIED
// RUN: tilec %s -i allowed --emit mlir -o - | FileCheck %s --check-prefix ALLOWED
// RUN: tilec %s -i unchecked --emit mlir -o - | FileCheck %s --implicit-check-not assert
// RUN: sed 's/= false/= false, prnt_ir/' %s > %t.rs
// RUN: not tilec check %t.rs 2>&1 | FileCheck %s --check-prefix UNKNOWN

#[cutile::module]
mod kernels {
    use cutile::core::*;

    // PLAIN: [7, 7]
    #[cutile::entry]
    fn plain(y: &mut Tensor<i32, { [2] }>) {
        y.store(constant(7, y.shape()));
    }

    fn follow(y: &mut Tensor<i32, { [1] }>, x: &Tensor<i32, { [-1] }>) {
        y.store(x.load_tile(shape![1], [x.get([0])]));
    }

    // DENIED: error{{.*}}check
    #[cutile::entry(deny_in_kernel_checks)]
    fn denied(y: &mut Tensor<i32, { [1] }>, x: &Tensor<i32, { [-1] }>) {
        follow(y, x);
    }

    // ALLOWED: assert
    // UNKNOWN: `prnt_ir` is not an option of `#[entry]`
    #[cutile::entry(deny_in_kernel_checks = false)]
    fn allowed(y: &mut Tensor<i32, { [1] }>, x: &Tensor<i32, { [-1] }>) {
        follow(y, x);
    }

    // CHECK: store_view_tko
    #[cutile::entry(unchecked_accesses)]
    unsafe fn unchecked(y: &mut Tensor<i32, { [1] }>, x: &Tensor<i32, { [-1] }>) {
        follow(y, x);
    }
}
