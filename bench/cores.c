// Prints what all cores gain on a loop of independent additions. Virtual cores that share real ones gain less.
//   cc -O2 -pthread bench/cores.c -o cores && ./cores
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static void *add(void *unused) {
  unsigned long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;
  for (long i = 0; i < 600000000; i++) {
    a += i, b += i, c += i, d += i, e += i, f += i;
    // The compiler must keep every addition.
    __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
  }
  return unused;
}

static double seconds_on(int count) {
  struct timespec start, end;
  pthread_t threads[count];
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int i = 0; i < count; i++) pthread_create(threads + i, NULL, add, NULL);
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9;
}

int main(void) {
  int cores = sysconf(_SC_NPROCESSORS_ONLN);
  double one = seconds_on(1);
  printf("%d cores gain %.1f times\n", cores, cores * one / seconds_on(cores));
}
