// Marks the executable that an object goes into. See <weft/library_version.h>.
#pragma once

#include <weft/library_version.h>

#define WEFT_TEXT_OF(number) #number
#define WEFT_NOTE_OF(number) \
  ".pushsection " WEFT_VERSION_SECTION ", \"\", @note\n" \
  ".balign 4\n"                                        \
  ".word 5, 4, 1\n" /* The bytes of the name and of the number, and the note's type. */ \
  ".asciz \"weft\"\n"                                  \
  ".balign 4\n"                                        \
  ".word " WEFT_TEXT_OF(number) "\n"                   \
  ".popsection"

asm(WEFT_NOTE_OF(WEFT_LIBRARY_VERSION));
