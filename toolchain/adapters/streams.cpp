// As strings.cpp, for the members of streams that would take the byte 0xff for the end of a file.
#include <istream>
#include <ostream>

template std::streambuf::int_type std::streambuf::sputc(char);
template std::streambuf::int_type std::streambuf::sputbackc(char);
template std::ostream& std::ostream::put(char);
template std::istream& std::istream::putback(char);
template std::istream& std::istream::get(char*, std::streamsize, char);
template std::istream& std::istream::get(std::streambuf&, char);
