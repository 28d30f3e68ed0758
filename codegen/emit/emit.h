// Turns a specialised kernel into the dialect, and describes it to the host.
#pragma once

#include "codegen/abi/interface.h"
#include "codegen/dialect/dialect.h"
#include "sema/entry.h"
#include "sema/kernel.h"

namespace tilec::emit {

/// The instance's parameters, grid and requirements, and the variants to build.
abi::Instance describe(mlir::MLIRContext &context, sema::Program &program,
                       const sema::Instance &instance, const sema::Kernel &kernel);

/// Appends one variant to `module`. Its accesses still carry the marks that the passes consume.
ct::EntryOp emitEntry(ct::ModuleOp module, sema::Program &program, const sema::Instance &instance,
                      const sema::Kernel &kernel, const abi::Instance &interface,
                      const abi::Variant &variant);

} // namespace tilec::emit
