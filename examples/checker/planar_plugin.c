/* SPDX-License-Identifier: MIT */
/* A checker plugin for cell.toml. It gives every optional answer. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nearmiss_plugin.h"

enum { kLinks = 2 };
static const char* const kLinkNames[kLinks] = {"arm/upper", "arm/fore"};
static const double kLengths[kLinks] = {0.5, 0.4};
static const double kPostX = 0.55;
static const double kPostRadius = 0.1;
static const double kAllowance = 0.002;

typedef struct {
  const nearmiss_cell* cell;
  double link_radius;
  int pairs[kLinks]; /* Each link against the post. */
} Planar;

static int FindPair(const nearmiss_cell* cell, const char* a, const char* b) {
  for (size_t i = 0; i < cell->pairs; ++i) {
    const nearmiss_pair* pair = &cell->pair_list[i];
    if (strcmp(cell->body_names[pair->body_a], a) == 0 &&
        strcmp(cell->body_names[pair->body_b], b) == 0) {
      return (int)i;
    }
  }
  return -1;
}

static void* Create(const nearmiss_cell* cell) {
  Planar planar = {cell, strtod(cell->options, NULL), {0}};
  for (int link = 0; link < kLinks; ++link) {
    planar.pairs[link] = FindPair(cell, kLinkNames[link], "post");
    if (planar.pairs[link] < 0 || cell->joints != kLinks) {
      fprintf(stderr, "this is not the cell of a two-link arm and a post\n");
      return NULL;
    }
  }
  Planar* instance = malloc(sizeof planar);
  if (instance != NULL) *instance = planar;
  return instance;
}

static void Answer(const Planar* planar, const double* q, double allowance,
                   nearmiss_answer* answer) {
  double x = 0;
  double y = 0;
  double angle = 0;
  answer->alarm = 0;
  answer->distance = INFINITY;
  for (int link = 0; link < kLinks; ++link) {
    angle += q[link];
    const double along = fmin(fmax((kPostX - x) * cos(angle) - y * sin(angle), 0), kLengths[link]);
    const double distance = hypot(x + along * cos(angle) - kPostX, y + along * sin(angle)) -
                            planar->link_radius - kPostRadius - allowance;
    const int pair = planar->pairs[link];
    if (distance <= planar->cell->pair_list[pair].margin) answer->alarm = answer->flagged[pair] = 1;
    if (distance < answer->distance) {
      answer->distance = distance;
      answer->pair = pair;
    }
    x += kLengths[link] * cos(angle);
    y += kLengths[link] * sin(angle);
  }
}

static int Check(void* instance, const double* q, size_t count, nearmiss_answer* nominal,
                 nearmiss_answer* worst_case) {
  for (size_t i = 0; i < count; ++i) {
    Answer(instance, q + i * kLinks, 0, &nominal[i]);
    if (worst_case != NULL) Answer(instance, q + i * kLinks, kAllowance, &worst_case[i]);
  }
  return 0;
}

const nearmiss_checker* nearmiss_get_checker(void) {
  static const nearmiss_checker kChecker = {NEARMISS_PLUGIN_VERSION,
                                            NEARMISS_GIVES_DISTANCE | NEARMISS_GIVES_PAIR |
                                                NEARMISS_FLAGS_ALL_PAIRS | NEARMISS_GIVES_ENVELOPE |
                                                NEARMISS_THREAD_SAFE,
                                            Create, Check, free};
  return &kChecker;
}
