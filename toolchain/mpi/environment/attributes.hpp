// What programs attach to communicators, datatypes and windows. It is kept apart from the objects,
// by handle, because few have any and the predefined datatypes are read-only.
#pragma once

#include <mpi.h>

namespace weft::mpi {

/// Runs the keys' copy functions, and returns the first error code. Then nothing has been copied.
int copy_attributes(int from, int to);

/// Deletes an object's attributes, the latest first, and its name. Returns the first error code.
int forget_object(int handle);

/// The attribute that the program set, if any.
bool find_attribute(int handle, int key, void* result);
void set_attribute(int handle, int key, void* value);
void delete_attribute(int handle, int key);

void set_name(int handle, const char* name);
void get_name(int handle, const char* predefined, char* name, int& length);

/// The last error code in use, for MPI_LASTUSEDCODE.
inline constinit int last_error_code = MPI_ERR_LASTCODE;

}  // namespace weft::mpi
