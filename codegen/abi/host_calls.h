// How a host function's body asks the runtime for memory and launches.
#pragma once

namespace tilec::abi {

/// Marks a module in which each `preview$call` calls one of the two below, from
/// runtime/host_function.h. Each operand is one of the words, and the result is the first word.
inline constexpr char hostCallMark[] = "on_host";
inline constexpr char hostAllocate[] = "tilec_rt_host_allocate";
inline constexpr char hostLaunch[] = "tilec_rt_host_launch";

} // namespace tilec::abi
