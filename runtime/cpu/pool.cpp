// A pool that starts on first use and serves one task at a time.
#include "runtime/cpu/pool.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <pthread.h>
#include <sched.h>

namespace tilec::runtime {
namespace {

constexpr int maxThreads = 1024;

struct Pool {
  pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t hasTask = PTHREAD_COND_INITIALIZER;
  pthread_cond_t isIdle = PTHREAD_COND_INITIALIZER;
  void (*task)(void *, int) = nullptr;
  void *context = nullptr;
  int openPlaces = 0; // also the number of the next worker to join
  int busyWorkers = 0;
  bool isClosing = false;
  int workerCount = 0;
  pthread_t workers[maxThreads] = {};
};

constinit Pool pool;
int threadCount = 1;

void *work(void *) {
  pthread_mutex_lock(&pool.lock);
  while (!pool.isClosing) {
    if (pool.openPlaces == 0) {
      pthread_cond_wait(&pool.hasTask, &pool.lock);
      continue;
    }
    const int thread = pool.openPlaces--;
    ++pool.busyWorkers;
    pthread_mutex_unlock(&pool.lock);
    pool.task(pool.context, thread);
    pthread_mutex_lock(&pool.lock);
    if (--pool.busyWorkers == 0)
      pthread_cond_signal(&pool.isIdle);
  }
  pthread_mutex_unlock(&pool.lock);
  return nullptr;
}

/// If the system refuses a thread, the others do its share.
void startWorkers(int count) {
  if (pool.workerCount >= count)
    return;
  // The program's signals are for its own threads, but a kernel's faults must reach its handlers.
  sigset_t blocked, previous;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  while (pool.workerCount < count &&
         pthread_create(&pool.workers[pool.workerCount], nullptr, work, nullptr) == 0)
    ++pool.workerCount;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

void setUp() {
  const char *setting = getenv("TILEC_CPU_THREADS");
  long count = setting ? strtol(setting, nullptr, 10) : 0;
  cpu_set_t allowed;
  if (count < 1 && sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    count = CPU_COUNT(&allowed);
  threadCount = std::clamp<long>(count, 1, maxThreads);
  // A child has none of its parent's threads, whatever they were doing.
  pthread_atfork(nullptr, nullptr, [] { pool = Pool(); });
}

/// No worker may outlive the library that holds its code.
[[gnu::destructor]] void stopWorkers() {
  pthread_mutex_lock(&pool.lock);
  pool.isClosing = true;
  // A task is running only if another thread is launching while the program exits.
  const int count = pool.task ? 0 : pool.workerCount;
  pthread_cond_broadcast(&pool.hasTask);
  pthread_mutex_unlock(&pool.lock);
  for (int worker = 0; worker < count; ++worker)
    pthread_join(pool.workers[worker], nullptr);
}

/// False if another launch has the workers.
bool offer(int helpers, void (*task)(void *, int), void *context) {
  pthread_mutex_lock(&pool.lock);
  const bool isFree = !pool.task && !pool.isClosing;
  if (isFree) {
    startWorkers(helpers);
    pool.task = task;
    pool.context = context;
    pool.openPlaces = helpers;
  }
  pthread_mutex_unlock(&pool.lock);
  if (isFree)
    pthread_cond_broadcast(&pool.hasTask);
  return isFree;
}

void withdraw() {
  pthread_mutex_lock(&pool.lock);
  pool.openPlaces = 0;
  while (pool.busyWorkers != 0)
    pthread_cond_wait(&pool.isIdle, &pool.lock);
  pool.task = nullptr;
  pthread_mutex_unlock(&pool.lock);
}

} // namespace

int getThreadCount() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, setUp);
  return threadCount;
}

void shareTask(int threads, void (*task)(void *, int), void *context) {
  const bool isShared = threads > 1 && offer(threads - 1, task, context);
  task(context, 0);
  if (isShared)
    withdraw();
}

} // namespace tilec::runtime
