// The predefined reductions.
#include <bit>
#include <functional>

#include "mpi/datatype/reduction.hpp"

namespace weft::mpi {
namespace {

using Kernel = Reduction::Kernel;

template <typename T, typename Operation>
void kernel(const void* left, const void* right, void* result, std::size_t bytes) {
  const T* a = static_cast<const T*>(left);
  const T* b = static_cast<const T*>(right);
  T* out = static_cast<T*>(result);
  for (const T* end = out + bytes / sizeof(T); out != end;)
    *out++ = static_cast<T>(Operation{}(*a++, *b++));
}

struct Max {
  auto operator()(auto a, auto b) const { return a > b ? a : b; }
};
struct Min {
  auto operator()(auto a, auto b) const { return a < b ? a : b; }
};
struct LogicalXor {
  bool operator()(auto a, auto b) const { return !a != !b; }
};

template <typename T>
struct Complex {
  T re, im;
  Complex operator+(Complex other) const { return {re + other.re, im + other.im}; }
  Complex operator*(Complex other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
};

/// A value and its index, packed, and so aligned only as far as both are.
template <typename Value, typename Index>
struct [[gnu::packed, gnu::aligned(std::min(sizeof(Value), sizeof(Index)))]] Located {
  Value value;
  Index index;
};

template <typename Better>
struct Locate {
  auto operator()(auto a, auto b) const {
    if (a.value == b.value) return a.index < b.index ? a : b;
    return Better{}(+a.value, +b.value) ? a : b;
  }
};

/// By operation, from MPI_MAX to MPI_MAXLOC.
using Kernels = std::array<Kernel, MPI_MAXLOC - MPI_MAX + 1>;

constexpr Kernels kernels(std::initializer_list<std::pair<MPI_Op, Kernel>> some, Kernels all = {}) {
  for (const auto& entry : some) all[to_size(entry.first - MPI_MAX)] = entry.second;
  return all;
}

template <typename T>
constexpr Kernels arithmetic(Kernels others = {}) {
  return kernels({{MPI_SUM, kernel<T, std::plus<>>}, {MPI_PROD, kernel<T, std::multiplies<>>}},
                 others);
}

template <typename T>
constexpr Kernels ordering(Kernels others = {}) {
  return kernels({{MPI_MAX, kernel<T, Max>}, {MPI_MIN, kernel<T, Min>}}, others);
}

template <typename T>
constexpr Kernels logical(Kernels others = {}) {
  return kernels({{MPI_LAND, kernel<T, std::logical_and<>>},
                  {MPI_LOR, kernel<T, std::logical_or<>>},
                  {MPI_LXOR, kernel<T, LogicalXor>}},
                 others);
}

template <typename T>
constexpr Kernels bitwise(Kernels others = {}) {
  return kernels({{MPI_BAND, kernel<T, std::bit_and<>>},
                  {MPI_BOR, kernel<T, std::bit_or<>>},
                  {MPI_BXOR, kernel<T, std::bit_xor<>>}},
                 others);
}

/// Only the order depends on the sign. Unsigned arithmetic wraps round, as the hardware does.
template <typename Signed, typename Unsigned>
constexpr Kernels integer(Family family) {
  const Kernels shared = arithmetic<Unsigned>(logical<Unsigned>(bitwise<Unsigned>()));
  return family == Family::signed_integer ? ordering<Signed>(shared) : ordering<Unsigned>(shared);
}

template <typename Value, typename Index = int>
constexpr Kernels locating() {
  using Pair = Located<Value, Index>;
  return kernels({{MPI_MINLOC, kernel<Pair, Locate<std::less<>>>},
                  {MPI_MAXLOC, kernel<Pair, Locate<std::greater<>>>}});
}

/// By the logarithm of the size.
template <Family family>
constexpr Kernels integers[] = {
    integer<std::int8_t, std::uint8_t>(family), integer<std::int16_t, std::uint16_t>(family),
    integer<std::int32_t, std::uint32_t>(family), integer<std::int64_t, std::uint64_t>(family),
    integer<__int128_t, __uint128_t>(family)};
constexpr Kernels logicals[] = {logical<std::uint8_t>(), {}, logical<std::uint32_t>()};
constexpr Kernels reals[] = {arithmetic<float>(ordering<float>()),
                             arithmetic<double>(ordering<double>()),
                             arithmetic<long double>(ordering<long double>())};
constexpr Kernels complexes[] = {arithmetic<Complex<float>>(), arithmetic<Complex<double>>(),
                                 arithmetic<Complex<long double>>()};
constexpr Kernels bytes = bitwise<std::uint8_t>();

/// By handle, from MPI_FLOAT_INT.
constexpr Kernels pairs[] = {
    locating<float>(), locating<double>(),       locating<long>(),
    locating<int>(),   locating<short>(),        locating<long double>(),
    locating<int>(),   locating<float, float>(), locating<double, double>()};

}  // namespace

Kernel find_kernel(MPI_Op op, const Datatype& element) {
  if (op < MPI_MAX || op > MPI_MAXLOC) return nullptr;
  const std::size_t column = to_size(op - MPI_MAX);
  int log_size = 0;
  while (element.size >> log_size > 1) ++log_size;
  switch (element.family) {
    case Family::signed_integer:
      return integers<Family::signed_integer>[log_size][column];
    case Family::unsigned_integer:
      return integers<Family::unsigned_integer>[log_size][column];
    case Family::real:
      return reals[log_size - 2][column];
    case Family::complex:
      return complexes[log_size - 3][column];
    case Family::logical:
      return logicals[log_size][column];
    case Family::byte:
      return bytes[column];
    case Family::pair:
      return pairs[element.handle - MPI_FLOAT_INT][column];
    case Family::none:
      break;
  }
  return nullptr;
}

}  // namespace weft::mpi
