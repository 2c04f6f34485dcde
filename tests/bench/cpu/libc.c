// The C library: malloc, qsort, strings and formatting.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { rounds = 20, count = 20000 };

static int by_text(const void* a, const void* b) {
  return strcmp(*(char* const*)a, *(char* const*)b);
}

static int by_value(const void* a, const void* b) {
  const int first = *(const int*)a, second = *(const int*)b;
  return (first > second) - (first < second);
}

int main(void) {
  static char* words[count];
  static int numbers[count];
  unsigned seed = 1;
  unsigned long sum = 0;
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < count; ++i) {
      char buffer[64];
      seed = seed * 1103515245 + 12345;
      numbers[i] = seed >> 8;
      snprintf(buffer, sizeof buffer, "%u-%s-%x", seed >> 12, i % 3 ? "weft" : "shuttle", i);
      words[i] = strdup(buffer);
    }
    qsort(words, count, sizeof *words, by_text);
    qsort(numbers, count, sizeof *numbers, by_value);
    for (int i = 0; i < count; ++i) {
      sum = sum * 31 + strlen(words[i]) + strtoul(words[i], NULL, 10) + numbers[i];
      sum += strchr(words[i], '-') - words[i];
      free(words[i]);
    }
  }
  printf("%lu\n", sum);
}
