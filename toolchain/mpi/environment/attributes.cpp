#include "mpi/environment/attributes.hpp"

#include <optional>

#include "mpi/environment/text.hpp"
#include "mpi/point_to_point/message.hpp"
#include "mpi/support/entry.hpp"
#include "mpi/support/map.hpp"

namespace weft::mpi {
namespace {

struct Key : Shared<Key> {
  Kind kind;                  ///< Of the objects that it is for.
  Form form = Form::pointer;  ///< Of the values that its callbacks deal in.
  bool freed = false;
  MPI_Copy_function* copy;
  MPI_Delete_function* erase;
  void* state;

  static Table<Key, MPI_WIN_MODEL + 1> table;
};
constinit decltype(Key::table) Key::table;

struct Attribute {
  int owner;
  Form form;
  Key* key;
  MPI_Aint value;
  int narrow_value;          ///< The same, for a pointer to an INTEGER.
  Attribute *older, *newer;  ///< Among its owner's.

  /// What C, or a callback of this form, gets.
  void* seen_as(Form reader) {
    if (form == Form::pointer || reader != Form::pointer) return reinterpret_cast<void*>(value);
    return form == Form::integer ? static_cast<void*>(&narrow_value) : &value;
  }
};
constinit Map<Attribute> attributes;

struct Owner {
  Attribute* latest = nullptr;
  std::optional<Text> name;
};
constinit Map<Owner> owners;

std::uint64_t id_of(int handle) { return static_cast<std::uint32_t>(handle); }
std::uint64_t id_of(int owner, int key) { return id_of(owner) << 32 | id_of(key); }

Key& find_key(int handle, Kind kind) {
  if (handle >= MPI_TAG_UB && handle <= MPI_WIN_MODEL)
    fail(MPI_ERR_KEYVAL, "the attribute is predefined");
  Key& key = Key::table.get(handle, MPI_ERR_KEYVAL, "attribute key");
  if (key.kind != kind) fail(MPI_ERR_KEYVAL, "the key is for another kind of object");
  return key;
}

Attribute* look_up(int owner, const Key& key) { return attributes.find(id_of(owner, key.handle)); }

int describe_callback(int code) {
  return describe(code, "an attribute's callback returned %d", code);
}

void remove(Attribute& attribute) {
  Key& key = *attribute.key;
  (attribute.newer ? attribute.newer->older : owners[id_of(attribute.owner)].latest) =
      attribute.older;
  if (attribute.older) attribute.older->newer = attribute.newer;
  attributes.erase(id_of(attribute.owner, key.handle));
  key.release();
}

int erase(Attribute& attribute) {
  const Ref<Key> key = *attribute.key;
  const int owner = attribute.owner;
  const int error = key->erase ? call_back(key->erase, owner, key->handle,
                                           attribute.seen_as(key->form), key->state)
                               : MPI_SUCCESS;
  if (error != MPI_SUCCESS) return describe_callback(error);
  if (Attribute* left = look_up(owner, *key)) remove(*left);  // The callback may have done so.
  return MPI_SUCCESS;
}

void add(int owner, Key& key, MPI_Aint value, Form form) {
  key.retain();
  if (Attribute* set_by_callback = look_up(owner, key)) remove(*set_by_callback);
  Attribute& attribute = attributes[id_of(owner, key.handle)];
  Attribute* older = std::exchange(owners[id_of(owner)].latest, &attribute);
  attribute = {owner, form, &key, value, static_cast<int>(value), older, nullptr};
  if (older) older->newer = &attribute;
}

int copy_attribute(Attribute& attribute, int to) {
  Key& key = *attribute.key;
  const Attribute original = attribute;
  void* const given = attribute.seen_as(key.form);
  void* value = nullptr;
  int keep = false;
  if (const int error =
          call_back(key.copy, original.owner, key.handle, key.state, given, &value, &keep))
    return describe_callback(error);
  if (!keep) return MPI_SUCCESS;
  if (value == given) {
    add(to, key, original.value, original.form);
  } else {
    add(to, key, reinterpret_cast<MPI_Aint>(value), key.form);
  }
  return MPI_SUCCESS;
}

int create_key(Kind kind, MPI_Copy_function* copy, MPI_Delete_function* erase, void* state) {
  Key& key = Key::table.create();
  key.kind = kind;
  key.copy = copy;
  key.erase = erase;
  key.state = state;
  return key.handle;
}

void free_key(int& handle, Kind kind) {
  Key& key = find_key(handle, kind);
  if (!std::exchange(key.freed, true)) key.release();
  handle = MPI_KEYVAL_INVALID;
}

/// Null for one that is not set.
const int* predefined_attribute(int key) {
  static constexpr int constants[] = {largest_tag, MPI_PROC_NULL, MPI_ANY_SOURCE, true};
  static constinit int nodes = 0;
  switch (key) {
    case MPI_UNIVERSE_SIZE:
      nodes = messaging::node_count();
      return &nodes;
    case MPI_LASTUSEDCODE:
      return &last_error_code;
    case MPI_APPNUM:
      return nullptr;
    default:
      return &constants[key - MPI_TAG_UB];
  }
}

}  // namespace

int copy_attributes(int from, int to) {
  const Owner* owner = owners.find(id_of(from));
  if (!owner) return MPI_SUCCESS;
  Array<Ref<Key>> keys;  // The callbacks may change the attributes.
  for (const Attribute* attribute = owner->latest; attribute; attribute = attribute->older) {
    if (attribute->key->copy) keys.push_back(*attribute->key);
  }
  for (std::size_t left = keys.size(); left > 0; --left) {
    Attribute* attribute = look_up(from, *keys[left - 1]);
    if (const int error = attribute ? copy_attribute(*attribute, to) : MPI_SUCCESS) {
      forget_object(to);
      return error;
    }
  }
  return MPI_SUCCESS;
}

int forget_object(int handle) {
  while (const Owner* owner = owners.find(id_of(handle))) {
    if (!owner->latest) {
      owners.erase(id_of(handle));
    } else if (const int error = erase(*owner->latest)) {
      return error;
    }
  }
  return MPI_SUCCESS;
}

bool find_attribute(int handle, int key, void* result) {
  Attribute* attribute = look_up(handle, find_key(key, kind_of(handle)));
  if (attribute) place_for_address(result) = attribute->seen_as(Form::pointer);
  return attribute != nullptr;
}

void set_attribute(int handle, int key, void* value) {
  const Ref<Key> kept = find_key(key, kind_of(handle));
  delete_attribute(handle, key);
  add(handle, *kept, reinterpret_cast<MPI_Aint>(value), Form::pointer);
}

void delete_attribute(int handle, int key) {
  if (Attribute* attribute = look_up(handle, find_key(key, kind_of(handle))))
    raise_if(erase(*attribute));
}

void set_attribute_form(int handle, int key, Form form) {
  if (Attribute* attribute = attributes.find(id_of(handle, key))) attribute->form = form;
}

MPI_Aint attribute_as_integer(int handle, int key) {
  return attributes.find(id_of(handle, key))->value;
}

void set_key_form(int key, Form form) { Key::table.find(key)->form = form; }

void set_name(int handle, const char* name) {
  Text text(name);
  owners[id_of(handle)].name = std::move(text);
}

void get_name(int handle, const char* predefined, char* name, int& length) {
  const Owner* owner = owners.find(id_of(handle));
  length = copy_text(owner && owner->name ? owner->name->c_str() : predefined, name,
                     MPI_MAX_OBJECT_NAME);
}

namespace api {

void MPI_Comm_create_keyval(MPI_Copy_function* copy, MPI_Delete_function* erase, int& key,
                            void* state) {
  key = create_key(Kind::comm, copy, erase, state);
}

void MPI_Type_create_keyval(MPI_Copy_function* copy, MPI_Delete_function* erase, int& key,
                            void* state) {
  key = create_key(Kind::datatype, copy, erase, state);
}

void MPI_Win_create_keyval(MPI_Copy_function* copy, MPI_Delete_function* erase, int& key,
                           void* state) {
  key = create_key(Kind::window, copy, erase, state);
}

void MPI_Comm_free_keyval(int& key) { free_key(key, Kind::comm); }

void MPI_Type_free_keyval(int& key) { free_key(key, Kind::datatype); }

void MPI_Win_free_keyval(int& key) { free_key(key, Kind::window); }

void MPI_Comm_set_attr(Comm& comm, int key, void* value) { set_attribute(comm.handle, key, value); }

void MPI_Comm_get_attr(Comm& comm, int key, void* value, int& found) {
  if (key < MPI_TAG_UB || key > MPI_APPNUM) {
    found = find_attribute(comm.handle, key, value);
    return;
  }
  const int* number = predefined_attribute(key);
  found = number != nullptr;
  if (found) place_for_address(value) = const_cast<int*>(number);
}

void MPI_Comm_delete_attr(Comm& comm, int key) { delete_attribute(comm.handle, key); }

void MPI_Comm_set_name(Comm& comm, const char* name) { set_name(comm.handle, name); }

void MPI_Comm_get_name(Comm& comm, char* name, int& length) {
  const char* predefined = comm.handle == MPI_COMM_WORLD  ? "MPI_COMM_WORLD"
                           : comm.handle == MPI_COMM_SELF ? "MPI_COMM_SELF"
                                                          : "";
  get_name(comm.handle, predefined, name, length);
}

void MPI_Type_set_attr(const Datatype& type, int key, void* value) {
  set_attribute(type.handle, key, value);
}

void MPI_Type_get_attr(const Datatype& type, int key, void* value, int& found) {
  found = find_attribute(type.handle, key, value);
}

void MPI_Type_delete_attr(const Datatype& type, int key) { delete_attribute(type.handle, key); }

void MPI_Type_set_name(const Datatype& type, const char* name) { set_name(type.handle, name); }

void MPI_Type_get_name(const Datatype& type, char* name, int& length) {
  get_name(type.handle, type.name, name, length);
}

}  // namespace api
}  // namespace weft::mpi

int MPI_NULL_COPY_FN(int, int, void*, void*, void*, int* keep) {
  *keep = false;
  return MPI_SUCCESS;
}

int MPI_DUP_FN(int, int, void*, void* value, void* copy, int* keep) {
  *static_cast<void**>(copy) = value;
  *keep = true;
  return MPI_SUCCESS;
}

int MPI_NULL_DELETE_FN(int, int, void*, void*) { return MPI_SUCCESS; }

#include "entries/environment/attributes.inc"
