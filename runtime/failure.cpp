// Keeps each thread's message, and words the refusals of compiled launchers.
#include "runtime/failure.h"

#include "runtime/launcher.h"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace {
constexpr size_t messageBytes = 1024;
}

// Each shared library has its own copy of the runtime, but the program binds this name to one of
// them. Being weak, it is never inlined, so every copy writes where the caller will read.
[[gnu::weak]] const char *tilec_last_error() {
  static thread_local char message[messageBytes];
  return message;
}

namespace tilec::runtime {

static void write(size_t offset, const char *format, va_list arguments) {
  vsnprintf(const_cast<char *>(tilec_last_error()) + offset, messageBytes - offset, format,
            arguments);
}

tilec_status fail(tilec_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write(0, format, arguments);
  va_end(arguments);
  return status;
}

void explain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write(strlen(tilec_last_error()), format, arguments);
  va_end(arguments);
}

tilec_status locate(tilec_status status, const char *kernel, const char *position) {
  explain(" (in `%s`, %s)", kernel, position);
  return status;
}

tilec_status tilec_rt_refuse(const Signature *signature, const int64_t *values,
                             const Refusal *refusal) {
  const tilec_status status = fail(static_cast<tilec_status>(refusal->status), "%s", refusal->text);
  for (int64_t index = 0; index < refusal->operandCount; ++index) {
    const Operand &operand = refusal->operands[index];
    explain("%s %s is ", index == 0 ? ", but" : " and", operand.name);
    explain(operand.isAddress ? "0x%" PRIx64 : "%" PRId64, values[operand.slot]);
  }
  return locate(status, signature->name, refusal->position);
}

} // namespace tilec::runtime
