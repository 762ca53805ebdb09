// The physics, once for every back end. A back end includes this file inside its own namespace, having
// included prelude.hpp outside it and defined CANDLE_INLINE, the types Real and Word, and the operations of
// scalar.hpp. So these files have no include guards. Only exactly rounded operations are used: all back ends
// give the same bits.

// clang-format off
#include "functions.hpp"
#include "noise.hpp"
#include "heun.hpp"
#include "jansen_rit.hpp"
#include "wendling.hpp"
// clang-format on

template <class... Mass>
struct MassList {
  static Names names() { return {Mass::name...}; }

  /// Calls Task<Mass>::run for the mass of that name.
  template <template <class> class Task, class... Arguments>
  static void run(std::string_view name, const Arguments&... arguments) {
    if (!((name == Mass::name && (Task<Mass>::run(arguments...), true)) || ...))
      throw std::logic_error("there is no neural mass of that name");
  }
};

/// A new mass needs its file above and its place here.
using Masses = MassList<JansenRit, Wendling>;
