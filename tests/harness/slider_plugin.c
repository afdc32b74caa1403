/* A yes-or-no plugin for the slider cell. Its options name a fault, which strikes in a window. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nearmiss_plugin.h"

#ifndef VERSION
#define VERSION NEARMISS_PLUGIN_VERSION
#endif

static void* Create(const nearmiss_cell* cell) {
  if (strcmp(cell->options, "refuse") == 0) {
    fprintf(stderr, "no licence\n");
    return NULL;
  }
  FILE* starts = fopen("starts", "a");
  fputs("x", starts);
  fclose(starts);
  return (void*)cell;
}

static int Check(void* instance, const double* q, size_t count, nearmiss_answer* nominal,
                 nearmiss_answer* worst_case) {
  (void)worst_case;
  const char* fault = ((const nearmiss_cell*)instance)->options;
  if (strcmp(fault, "batches") == 0 && count > 1 && q[0] < 0.5) abort();
  for (size_t i = 0; i < count; ++i) {
    if (strcmp(fault, "always") == 0) {
      fprintf(stderr, "the table is missing\n");
      abort();
    }
    if (q[i] > 0.3 && q[i] < 0.301) {
      if (strcmp(fault, "crash") == 0) raise(SIGSEGV);
      if (strcmp(fault, "hang") == 0) pause();
      if (strcmp(fault, "error") == 0) return 7;
      if (strcmp(fault, "forget") == 0) continue;
    }
    nominal[i].alarm = q[i] >= 0.8 && (count > 1 || strcmp(fault, "singles") != 0);
  }
  return 0;
}

static void Destroy(void* instance) { (void)instance; }

const nearmiss_checker* nearmiss_get_checker(void) {
  static const nearmiss_checker kChecker = {VERSION, 0, Create, Check, Destroy};
  return &kChecker;
}
