// What programs attach to communicators, datatypes and windows. It is kept apart from the objects,
// by handle, because few have any and the predefined datatypes are read-only.
#pragma once

#include <mpi.h>

#include <cstdint>

namespace weft::mpi {

/// Runs the keys' copy functions, and returns the first error code. Then nothing has been copied.
int copy_attributes(int from, int to);

/// Deletes an object's attributes, the latest first, and its name. Returns the first error code.
int forget_object(int handle);

/// What an attribute holds. C sees an integer that Fortran set through a pointer to it, and Fortran
/// sees a pointer as an integer (MPI 3.1, section 17.2.7).
enum class Form : std::uint8_t { pointer, integer, address_integer };

/// The attribute that the program set, if any, as C sees it.
bool find_attribute(int handle, int key, void* result);
void set_attribute(int handle, int key, void* value);
void delete_attribute(int handle, int key);

// For Fortran, whose calls go through C's with its integers cast to pointers.
/// Says that the attribute that has just been set is such an integer.
void set_attribute_form(int handle, int key, Form form);
/// An attribute that is set, as Fortran sees it.
MPI_Aint attribute_as_integer(int handle, int key);
/// Says that the key's callbacks take and give such integers.
void set_key_form(int key, Form form);

void set_name(int handle, const char* name);
void get_name(int handle, const char* predefined, char* name, int& length);

/// The last error code in use, for MPI_LASTUSEDCODE.
inline constinit int last_error_code = MPI_ERR_LASTCODE;

}  // namespace weft::mpi
