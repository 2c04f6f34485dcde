// Tight integer loops of the kinds in embedded benchmarks: lists, matrices, a scanner and a CRC.
#include <stdint.h>
#include <stdio.h>

enum { rounds = 24000, nodes = 96, order = 12, text_length = 600 };

struct node {
  struct node* next;
  int16_t key, value;
};

static struct node pool[nodes];
static int16_t left[order * order], right[order * order];
static int32_t product[order * order];
static char text[text_length + 1];

static uint16_t crc16(uint16_t crc, uint32_t data) {
  for (int bit = 0; bit < 32; ++bit, data >>= 1) {
    crc = (crc ^ data) & 1 ? (crc >> 1) ^ 0xa001 : crc >> 1;
  }
  return crc;
}

static struct node* reverse(struct node* list) {
  struct node* reversed = NULL;
  while (list != NULL) {
    struct node* next = list->next;
    list->next = reversed;
    reversed = list;
    list = next;
  }
  return reversed;
}

static int find(const struct node* list, int key) {
  while (list != NULL && list->key != key) list = list->next;
  return list != NULL ? list->value : -1;
}

__attribute__((noinline)) static uint32_t multiply(unsigned size, int16_t bias) {
  uint32_t sum = 0;
  for (unsigned i = 0; i < size * size; ++i) left[i] += bias;
  for (unsigned i = 0; i < size; ++i) {
    for (unsigned j = 0; j < size; ++j) {
      uint32_t cell = 0;
      for (unsigned k = 0; k < size; ++k) cell += left[i * size + k] * right[k * size + j];
      product[i * size + j] = cell;
      sum += (cell >> 2) & 0x7f;
    }
  }
  return sum + product[size];
}

static uint32_t scan(const char* next) {
  enum { start, whole, fraction, exponent, invalid } state = start;
  uint32_t counts[5] = {0};
  for (; *next != 0; ++next) {
    const int digit = *next >= '0' && *next <= '9';
    if (*next == ',') {
      ++counts[state];
      state = start;
    } else if (state == start) {
      state = digit || *next == '-' ? whole : invalid;
    } else if (state == whole && *next == '.') {
      state = fraction;
    } else if (state == fraction && *next == 'e') {
      state = exponent;
    } else if (!digit) {
      state = invalid;
    }
  }
  return counts[whole] + 7 * counts[fraction] + 31 * counts[exponent] + 101 * counts[invalid];
}

int main(int argc, char** argv) {
  (void)argv;
  static const char sample[] = "5012,-8.25,1.5e3,7x1,";
  for (int i = 0; i < nodes; ++i)
    pool[i] = (struct node){i + 1 < nodes ? &pool[i + 1] : NULL, i * 37 % nodes, i};
  for (int i = 0; i < order * order; ++i) left[i] = right[i] = i * 17 % 251;
  for (int i = 0; i < text_length; ++i) text[i] = sample[i % (sizeof sample - 1)];

  struct node* list = pool;
  uint16_t crc = 0;
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < 12; ++i) {
      list = reverse(list);
      crc = crc16(crc, find(list, (round + i * 11) % (nodes + 8)));
    }
    crc = crc16(crc, multiply(order + 1 - argc, round & 3));
    text[round % text_length] ^= 1;
    crc = crc16(crc, scan(text) + scan(text + round % 7));
  }
  printf("%u\n", crc);
}
