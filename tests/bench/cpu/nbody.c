// Bodies under gravity: square roots, divisions and fused multiplications.
#include <math.h>
#include <stdio.h>

enum { count = 8, steps = 600000 };

static struct body { double position[3], velocity[3], mass; } bodies[count];

static void advance(double dt) {
  for (struct body* a = bodies; a < bodies + count; ++a) {
    for (struct body* b = a + 1; b < bodies + count; ++b) {
      const double dx = a->position[0] - b->position[0], dy = a->position[1] - b->position[1],
                   dz = a->position[2] - b->position[2];
      const double square = dx * dx + dy * dy + dz * dz + 0.01;
      const double pull = dt / (square * sqrt(square));
      a->velocity[0] -= dx * b->mass * pull;
      a->velocity[1] -= dy * b->mass * pull;
      a->velocity[2] -= dz * b->mass * pull;
      b->velocity[0] += dx * a->mass * pull;
      b->velocity[1] += dy * a->mass * pull;
      b->velocity[2] += dz * a->mass * pull;
    }
  }
  for (struct body* a = bodies; a < bodies + count; ++a) {
    for (int axis = 0; axis < 3; ++axis) a->position[axis] += dt * a->velocity[axis];
  }
}

int main(void) {
  for (int i = 0; i < count; ++i)
    bodies[i] = (struct body){{i, i * i % 5, i % 3}, {0, 0.1 * i, 0}, 1 + 0.1 * i};
  for (int step = 0; step < steps; ++step) advance(1e-6);
  printf("%.6f\n", bodies[0].position[0]);
}
