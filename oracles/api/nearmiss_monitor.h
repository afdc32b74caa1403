/* SPDX-License-Identifier: MIT */
/* The interface of a monitor plugin: a shared library that defines nearmiss_get_monitor().
 * It is C99, and needs no other file. Lengths are metres, angles radians, and times seconds. */
#ifndef NEARMISS_MONITOR_H
#define NEARMISS_MONITOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases load every earlier version. */
#define NEARMISS_MONITOR_VERSION 1

enum { NEARMISS_CLEAR, NEARMISS_WARN, NEARMISS_SLOW, NEARMISS_PAUSE, NEARMISS_STOP };

/* A body's state, if it is not the index of the body that holds it. */
enum { NEARMISS_AS_DESCRIBED = -1, NEARMISS_ABSENT = -2 };

/* All of it lasts until `destroy`. */
typedef struct nearmiss_monitor_cell {
  size_t joints;
  const char* const* joint_names;
  size_t bodies;
  const char* const* body_names;
  double cycle;
  const char* options; /* monitor.options, or "". */
} nearmiss_monitor_cell;

typedef struct nearmiss_monitor_input {
  double now;
  double measured_at;     /* Earlier than `now` if updates were dropped. */
  const double* q;        /* One for each joint. */
  const double* velocity; /* One for each joint. */
  const int32_t* bodies;  /* One state for each body. */
} nearmiss_monitor_input;

typedef struct nearmiss_monitor_answer {
  int32_t level;      /* It arrives as -1, so that a forgotten answer is seen. */
  double distance;    /* Only for the plot; it arrives as NaN. */
  int32_t backs_away; /* Set it to 1 to move a paused arm at `velocity`. */
  double* velocity;   /* One zero for each joint. */
} nearmiss_monitor_answer;

typedef struct nearmiss_monitor {
  uint32_t version; /* NEARMISS_MONITOR_VERSION. */

  /* Returns an instance for one motion, or NULL after saying why on stderr. The working directory
   * is the campaign file's folder. */
  void* (*create)(const nearmiss_monitor_cell* cell);

  /* Returns 0, or anything else if it could not answer. */
  int (*cycle)(void* instance, const nearmiss_monitor_input* input,
               nearmiss_monitor_answer* answer);

  /* The operator has ended an emergency stop. It may be NULL. */
  void (*reset)(void* instance);

  void (*destroy)(void* instance);
} nearmiss_monitor;

/* The one function that a plugin exports. What it returns must last. */
__attribute__((visibility("default"))) const nearmiss_monitor* nearmiss_get_monitor(void);

#ifdef __cplusplus
}
#endif

#endif /* NEARMISS_MONITOR_H */
