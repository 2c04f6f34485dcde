// libstdc++ was built with an unsigned char, and counts on its callers to extend one with zeros.
// These are the members of std::string that would then miss a byte from 0x80 up, built again.
#include <string>

template std::size_t std::string::rfind(char, std::size_t) const noexcept;
template std::size_t std::string::find_last_of(char, std::size_t) const noexcept;
template std::size_t std::string::find_first_not_of(char, std::size_t) const noexcept;
template std::size_t std::string::find_last_not_of(char, std::size_t) const noexcept;
