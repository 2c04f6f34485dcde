#include "mpi/datatype/reduction.hpp"

#include "mpi/datatype/buffer.hpp"
#include "mpi/support/entry.hpp"

namespace weft::mpi {
namespace {

struct UserOp {
  MPI_Op handle;
  bool commutes;
  MPI_User_function* function;
};
constinit Table<UserOp, MPI_NO_OP + 1> user_ops;

bool is_predefined(MPI_Op op) { return op >= MPI_MAX && op <= MPI_NO_OP; }

UserOp& find_user_op(MPI_Op op) { return user_ops.get(op, MPI_ERR_OP, "operation"); }

/// A copy of packed data, laid out as the program's function expects.
class Unpacked {
 public:
  Unpacked(const Datatype& type, MPI_Aint count, const char* packed)
      : low_(std::min(type.true_lb, type.lb) + std::min((count - 1) * type.extent, 0L)),
        memory_(span_of(type, count)),
        buffer_{memory_.data() - low_, count, &type} {
    buffer_.unpack(packed, buffer_.bytes());
  }
  const Buffer& buffer() const { return buffer_; }

 private:
  /// Includes the padding, since a function may well assign whole structs.
  std::size_t span_of(const Datatype& type, MPI_Aint count) const {
    const MPI_Aint end = std::max(type.true_lb + type.true_extent, type.lb + type.extent);
    return to_size(end + std::max((count - 1) * type.extent, 0L) - low_);
  }

  MPI_Aint low_;
  Scratch memory_;
  Buffer buffer_;
};

}  // namespace

Reduction::Reduction(MPI_Op op, const Datatype& type) : op_(op), type_(type) {
  if (!is_predefined(op)) {
    const UserOp& user = find_user_op(op);
    function_ = user.function;
    commutes_ = user.commutes;
    return;
  }
  if (type.element != MPI_DATATYPE_NULL) kernel_ = find_kernel(op, predefined_type(type.element));
  if (!kernel_ && type.size != 0) {
    fail(MPI_ERR_OP, "the operation is not defined for %s",
         type.element != MPI_DATATYPE_NULL ? predefined_type(type.element).name
                                           : "a mixture of types");
  }
}

void Reduction::call_user(const char* left, const char* right, char* result,
                          std::size_t bytes) const {
  int count = static_cast<int>(bytes / to_size(type_->size));
  MPI_Datatype handle = type_->handle;
  if (type_->contiguous && result != left) {
    copy_bytes(result, right, bytes);
    call_back(function_, const_cast<char*>(left) - type_->true_lb, result - type_->true_lb, &count,
              &handle);
    return;
  }
  const Unpacked in(*type_, count, left), in_out(*type_, count, right);
  call_back(function_, in.buffer().base, in_out.buffer().base, &count, &handle);
  in_out.buffer().pack(result);
}

namespace api {

void MPI_Op_create(MPI_User_function* function, int commutes, MPI_Op& result) {
  if (!function) fail(MPI_ERR_ARG, "the function is null");
  UserOp& op = user_ops.create();
  op.function = function;
  op.commutes = commutes != 0;
  result = op.handle;
}

void MPI_Op_free(MPI_Op& op) {
  if (is_predefined(op)) fail(MPI_ERR_OP, "a predefined operation cannot be freed");
  user_ops.destroy(find_user_op(op));
  op = MPI_OP_NULL;
}

void MPI_Op_commutative(MPI_Op op, int& commutes) {
  commutes = is_predefined(op) ? op <= MPI_MAXLOC : find_user_op(op).commutes;
}

void MPI_Reduce_local(const void* in, void* in_out, int count, const Datatype& type, MPI_Op op) {
  const Reduction reduction(op, type);
  const Packed left = Packed::reading(Buffer::checked(in, count, type));
  const Packed right = Packed::reading(Buffer::checked(in_out, count, type));
  reduction.apply(left.data(), right.data(), right.data(), right.bytes());
  right.deliver();
}

}  // namespace api
}  // namespace weft::mpi

#include "entries/datatype/reduction.inc"
