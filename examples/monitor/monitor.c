/* A monitor for lift.toml, as a plugin. */
#include <stdlib.h>

#include "nearmiss_monitor.h"

typedef struct {
  double cycle;
  int latched;
} lift_monitor;

static void* create(const nearmiss_monitor_cell* cell) {
  lift_monitor* monitor = calloc(1, sizeof *monitor);
  if (monitor) monitor->cycle = cell->cycle;
  return monitor;
}

static int cycle(void* instance, const nearmiss_monitor_input* input,
                 nearmiss_monitor_answer* answer) {
  const double contact = 0.8, reaction = 0.02, deceleration = 2;
  lift_monitor* monitor = instance;
  const double age = input->now - input->measured_at;
  const double rising = input->velocity[0] > 0 ? input->velocity[0] : 0;
  const double distance = contact - input->q[0];
  const double room = distance - rising * (2 * monitor->cycle + reaction + age) -
                      rising * rising / (2 * deceleration);
  answer->distance = distance;
  answer->level = NEARMISS_CLEAR;
  if (room <= 0.030) answer->level = NEARMISS_WARN;
  if (room <= 0.015) answer->level = NEARMISS_SLOW;
  if (room <= 0.0075 || age > 2.5 * monitor->cycle) answer->level = NEARMISS_PAUSE;
  if (distance <= 0.003) monitor->latched = 1;
  if (monitor->latched) answer->level = NEARMISS_STOP;
  return 0;
}

static void reset(void* instance) { ((lift_monitor*)instance)->latched = 0; }

const nearmiss_monitor* nearmiss_get_monitor(void) {
  static const nearmiss_monitor monitor = {NEARMISS_MONITOR_VERSION, create, cycle, reset, free};
  return &monitor;
}
