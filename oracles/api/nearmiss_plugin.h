/* SPDX-License-Identifier: MIT */
/* The interface of a checker plugin: a shared library that defines nearmiss_get_checker().
 * It is C99, and needs no other file. Lengths are metres, and angles radians. */
#ifndef NEARMISS_PLUGIN_H
#define NEARMISS_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases load every earlier version. */
#define NEARMISS_PLUGIN_VERSION 1

/* What a plugin answers beyond yes or no, and how it may be called. */
#define NEARMISS_GIVES_DISTANCE 1U  /* It sets `distance`. */
#define NEARMISS_GIVES_PAIR 2U      /* It sets `pair`. */
#define NEARMISS_FLAGS_ALL_PAIRS 4U /* It sets `flagged` for every pair that alarms. */
#define NEARMISS_GIVES_ENVELOPE 8U  /* It answers for the worst case too. */
#define NEARMISS_THREAD_SAFE 16U    /* Several instances may work at once. */

typedef struct nearmiss_pair {
  int32_t body_a; /* Into `body_names`. */
  int32_t body_b;
  int32_t excluded; /* The campaign says that the checker skips it. */
  double margin;
} nearmiss_pair;

/* All of it lasts until `destroy`. */
typedef struct nearmiss_cell {
  size_t joints;
  const char* const* joint_names; /* In the order of a configuration's values. */
  size_t bodies;
  const char* const* body_names;
  size_t pairs;
  const nearmiss_pair* pair_list;
  double margin;       /* checker.margin; each pair's own is in `pair_list`. */
  const char* options; /* checker.options, or "". */
} nearmiss_cell;

/* One configuration's answer in one envelope. */
typedef struct nearmiss_answer {
  int32_t alarm;    /* 1 or 0. It arrives as -1, so that a forgotten answer is seen. */
  int32_t pair;     /* The nearest, as an index into `pair_list`; -1 for none. */
  double distance;  /* The least; INFINITY if nothing is near. */
  uint8_t* flagged; /* One zero for each pair; set those that alarm to 1. */
} nearmiss_answer;

typedef struct nearmiss_checker {
  uint32_t version;   /* NEARMISS_PLUGIN_VERSION. */
  uint32_t abilities; /* A sum of the flags above. */

  /* Returns an instance, or NULL after saying why on stderr. The working directory is the campaign
   * file's folder. */
  void* (*create)(const nearmiss_cell* cell);

  /* Answers `count` configurations, which lie one after the other in `q`. `worst_case` is NULL
   * unless the campaign sets checker.envelope. Returns 0, or anything else if it could not. */
  int (*check)(void* instance, const double* q, size_t count, nearmiss_answer* nominal,
               nearmiss_answer* worst_case);

  void (*destroy)(void* instance);
} nearmiss_checker;

/* The one function that a plugin exports. What it returns must last. */
__attribute__((visibility("default"))) const nearmiss_checker* nearmiss_get_checker(void);

#ifdef __cplusplus
}
#endif

#endif /* NEARMISS_PLUGIN_H */
