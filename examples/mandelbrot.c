/* A task farm. Node 0 hands out the rows of a picture of the Mandelbrot set to whichever worker is
 * free, and writes the picture as a PPM file.
 *
 * usage: mandelbrot [WIDTH [FILE]] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

enum { MOST_STEPS = 200, NO_MORE_ROWS = -1 };

static int width, height;

static void draw_row(int row, unsigned char* pixel) {
  for (int column = 0; column < width; column++, pixel += 3) {
    const double re = 3.0 * column / width - 2.2, im = 2.25 * row / height - 1.125;
    double x = 0, y = 0;
    int steps = 0;
    for (; steps < MOST_STEPS && x * x + y * y <= 4; steps++) {
      const double next_x = x * x - y * y + re;
      y = 2 * x * y + im;
      x = next_x;
    }
    const int glow = steps == MOST_STEPS ? 0 : 255 * steps / (steps + 12);
    pixel[0] = (unsigned char)(glow * glow / 255);
    pixel[1] = (unsigned char)(glow * 7 / 8);
    pixel[2] = (unsigned char)(glow == 0 ? 0 : 90 + glow / 2);
  }
}

/* A finished row goes back with its number as the tag. */
static void work(unsigned char* pixels) {
  for (int row = 0; weft_recv(0, 0, &row, sizeof row, NULL), row != NO_MORE_ROWS;) {
    draw_row(row, pixels);
    weft_send(0, row, pixels, 3 * (size_t)width);
  }
}

static void hand_out(int worker) {
  static int next_row = 0;
  const int row = next_row < height ? next_row++ : NO_MORE_ROWS;
  weft_send(worker, 0, &row, sizeof row);
}

static void farm(unsigned char* picture, unsigned char* pixels) {
  const size_t row_bytes = 3 * (size_t)width;
  for (int worker = 1; worker < weft_nodes(); worker++) hand_out(worker);
  for (int done = 0; done < height; done++) {
    weft_status status = {0, done};
    if (weft_nodes() == 1) {
      draw_row(done, pixels);
    } else {
      weft_recv(WEFT_ANY, WEFT_ANY, pixels, row_bytes, &status);
      hand_out(status.from);
    }
    memcpy(picture + (size_t)status.tag * row_bytes, pixels, row_bytes);
  }
}

static int save(const char* name, const unsigned char* picture) {
  FILE* file = fopen(name, "wb");
  if (file == NULL) return 0;
  fprintf(file, "P6\n%d %d\n255\n", width, height);
  const size_t rows = fwrite(picture, 3 * (size_t)width, (size_t)height, file);
  return fclose(file) == 0 && rows == (size_t)height;
}

int main(int argc, char** argv) {
  width = argc > 1 ? atoi(argv[1]) : 400;
  height = width / 4 * 3;
  const char* name = argc > 2 ? argv[2] : "mandelbrot.ppm";
  const size_t rows = weft_node() == 0 ? (size_t)height + 1 : 1;
  unsigned char* pixels = height > 0 ? malloc(3 * (size_t)width * rows) : NULL;
  if (pixels == NULL) {
    fprintf(stderr, "mandelbrot: cannot make a picture of that width\n");
    return 2;
  }

  int status = 0;
  if (weft_node() != 0) {
    work(pixels);
  } else {
    unsigned char* picture = pixels + 3 * (size_t)width;
    farm(picture, pixels);
    status = save(name, picture) ? 0 : 1;
    if (status == 0) printf("wrote %s, %d by %d\n", name, width, height);
    if (status != 0) perror(name);
  }
  free(pixels);
  return status;
}
