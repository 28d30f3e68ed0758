// The threads that run tile blocks.
#pragma once

namespace tilec::runtime {

/// The most threads that share a task, the caller included.
int getThreadCount();

/// Calls `task` with 0 on this thread, and with other numbers below `threads` on any workers that
/// are free before that call ends. Returns when every call has.
void shareTask(int threads, void (*task)(void *context, int thread), void *context);

} // namespace tilec::runtime
