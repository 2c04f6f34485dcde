#include "mpi/environment/attributes.hpp"

#include "mpi/environment/text.hpp"
#include "mpi/point_to_point/message.hpp"
#include "mpi/support/entry.hpp"

namespace weft::mpi {
namespace {

struct Key : Shared<Key> {
  Kind kind;  ///< Of the objects that it is for.
  bool freed = false;
  MPI_Copy_function* copy;
  MPI_Delete_function* erase;
  void* state;

  static Table<Key, MPI_WIN_MODEL + 1> table;
};
constinit decltype(Key::table) Key::table;

struct Attribute {
  int owner;
  Key* key;
  void* value;
};
constinit List<Attribute> attributes;  // In the order that they were set.

struct Name {
  int owner;
  Text text;
};
constinit List<Name> names;

Key& find_key(int handle, Kind kind) {
  if (handle >= MPI_TAG_UB && handle <= MPI_WIN_MODEL)
    fail(MPI_ERR_KEYVAL, "the attribute is predefined");
  Key& key = Key::table.get(handle, MPI_ERR_KEYVAL, "attribute key");
  if (key.kind != kind) fail(MPI_ERR_KEYVAL, "the key is for another kind of object");
  return key;
}

Attribute* look_up(int owner, const Key& key) {
  Attribute* found = std::ranges::find_if(
      attributes, [&](const Attribute& a) { return a.owner == owner && a.key == &key; });
  return found == attributes.end() ? nullptr : found;
}

int describe_callback(int code) {
  return describe(code, "an attribute's callback returned %d", code);
}

/// The callback may change the list, so this takes a copy.
int erase(Attribute attribute) {
  Key& key = *attribute.key;
  const int error =
      key.erase ? call_back(key.erase, attribute.owner, key.handle, attribute.value, key.state)
                : MPI_SUCCESS;
  if (error != MPI_SUCCESS) return describe_callback(error);
  if (Attribute* place = look_up(attribute.owner, key)) {
    attributes.erase(place);
    key.release();
  }
  return MPI_SUCCESS;
}

void add(int owner, Key& key, void* value) {
  key.retain();
  attributes.push_back({owner, &key, value});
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
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    const Attribute attribute = attributes[i];
    Key& key = *attribute.key;
    if (attribute.owner != from || !key.copy) continue;
    void* value = nullptr;
    int keep = false;
    if (const int error =
            call_back(key.copy, from, key.handle, key.state, attribute.value, &value, &keep)) {
      forget_object(to);
      return describe_callback(error);
    }
    if (keep) add(to, key, value);
  }
  return MPI_SUCCESS;
}

int forget_object(int handle) {
  for (std::size_t end = attributes.size(); end > 0; --end) {
    if (attributes[end - 1].owner != handle) continue;
    if (const int error = erase(attributes[end - 1])) return error;
    end = attributes.size() + 1;
  }
  if (Name* name = std::ranges::find(names, handle, &Name::owner); name != names.end())
    names.erase(name);
  return MPI_SUCCESS;
}

bool find_attribute(int handle, int key, void* result) {
  const Attribute* attribute = look_up(handle, find_key(key, kind_of(handle)));
  if (attribute) place_for_address(result) = attribute->value;
  return attribute != nullptr;
}

void set_attribute(int handle, int key, void* value) {
  const Ref<Key> kept = find_key(key, kind_of(handle));
  delete_attribute(handle, key);
  add(handle, *kept, value);
}

void delete_attribute(int handle, int key) {
  if (const Attribute* attribute = look_up(handle, find_key(key, kind_of(handle))))
    raise_if(erase(*attribute));
}

void set_name(int handle, const char* name) {
  Text text(name);
  if (Name* old = std::ranges::find(names, handle, &Name::owner); old != names.end())
    names.erase(old);
  names.push_back({handle, std::move(text)});
}

void get_name(int handle, const char* predefined, char* name, int& length) {
  const Name* given = std::ranges::find(names, handle, &Name::owner);
  length =
      copy_text(given != names.end() ? given->text.c_str() : predefined, name, MPI_MAX_OBJECT_NAME);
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
