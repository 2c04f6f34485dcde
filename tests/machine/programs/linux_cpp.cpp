// An ordinary Linux program. It prints the same under weft as under qemu-riscv64.
#include <cstdio>
#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>

int main() {
  std::ofstream("words.txt") << "the cat and the dog and the bird\n";
  std::map<std::string, int> counts;
  std::ifstream file("words.txt");
  for (std::string word; file >> word;) ++counts[word];
  for (const auto& [word, count] : counts) std::cout << word << ' ' << count << '\n';
  try {
    std::cout << counts.at("fish");
  } catch (const std::out_of_range& error) {
    std::cout << "caught " << error.what() << '\n';
  }
  return std::remove("words.txt");
}
