// As strings.cpp, for the two forms of getline. They are not templates, so the drivers have the
// linker send their callers here, where the delimiter is extended as libstdc++ expects.

#define STRING_GETLINE                                          \
  "_ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_" \
  "T0_ES7_RNSt7__cxx1112basic_stringIS4_S5_T1_EES4_"
#define ARRAY_GETLINE "_ZNSi7getlineEPclc"

namespace weft::adapters {

void* stock_getline(void* stream, void* text, unsigned char end) asm("__real_" STRING_GETLINE);
void* stock_getline(void* stream, char* text, long size,
                    unsigned char end) asm("__real_" ARRAY_GETLINE);
void* getline(void* stream, void* text, int end) asm("__wrap_" STRING_GETLINE);
void* getline(void* stream, char* text, long size, int end) asm("__wrap_" ARRAY_GETLINE);

void* getline(void* stream, void* text, int end) {
  return stock_getline(stream, text, static_cast<unsigned char>(end));
}

void* getline(void* stream, char* text, long size, int end) {
  return stock_getline(stream, text, size, static_cast<unsigned char>(end));
}

}  // namespace weft::adapters
