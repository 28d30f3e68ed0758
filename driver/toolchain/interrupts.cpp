// The handler may run on any thread, so it wakes the waiting one through a file descriptor.
#include "driver/toolchain/interrupts.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <poll.h>
#include <sys/eventfd.h>

namespace tilec::toolchain {
namespace {

constexpr int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXFSZ};

struct sigaction earlierActions[std::size(signals)];
unsigned depth = 0;
std::atomic<int> pendingSignal;
int wakeUps = -1;

void note(int signal) {
  const int error = errno;
  // Past the limit on a file's size, the write fails as on a full disk, and is reported so.
  if (signal != SIGCHLD && signal != SIGXFSZ)
    pendingSignal = signal;
  eventfd_write(wakeUps, 1);
  errno = error;
}

} // namespace

DeferredInterrupts::DeferredInterrupts() {
  if (depth++ > 0)
    return;
  if (wakeUps < 0)
    wakeUps = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  struct sigaction action = {};
  action.sa_handler = note;
  action.sa_flags = SA_RESTART;
  for (size_t index = 0; index < std::size(signals); ++index) {
    sigaction(signals[index], nullptr, &earlierActions[index]);
    // What `nohup` ignores stays ignored; ignoring SIGCHLD would lose exit statuses.
    if (earlierActions[index].sa_handler != SIG_IGN || signals[index] == SIGCHLD)
      sigaction(signals[index], &action, nullptr);
  }
}

DeferredInterrupts::~DeferredInterrupts() {
  if (--depth > 0)
    return;
  for (size_t index = 0; index < std::size(signals); ++index)
    sigaction(signals[index], &earlierActions[index], nullptr);
  if (const int signal = pendingSignal.exchange(0))
    raise(signal);
}

bool DeferredInterrupts::isPending() const { return pendingSignal != 0; }

void DeferredInterrupts::waitUntil(std::chrono::steady_clock::time_point deadline) const {
  using std::chrono::milliseconds;
  const auto left = std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
  pollfd event = {wakeUps, POLLIN, 0};
  // The cap keeps things moving if our parent left SIGCHLD blocked.
  poll(&event, 1, std::clamp(left, milliseconds(0), milliseconds(200)).count());
  eventfd_t count = 0;
  eventfd_read(wakeUps, &count);
}

} // namespace tilec::toolchain
