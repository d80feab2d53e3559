#pragma once

#include <dlfcn.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists of parameters

/// Begins a function that takes the place of the C library's or Slurm's function `name`. It needs
/// to declare only the parameters that it reads, so one stand-in can serve several releases.
#define STAND_IN(result, name, parameters)                                         \
  [[gnu::visibility("default")]] result stand_in_##name parameters __asm__(#name); \
  result stand_in_##name parameters

/// The function that a stand-in hides.
#define ORIGINAL(name) reinterpret_cast<decltype(&stand_in_##name)>(dlsym(RTLD_NEXT, #name))

// NOLINTEND(bugprone-macro-parentheses)
