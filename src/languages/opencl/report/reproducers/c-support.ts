// The fixed parts of repro.c. Each goes in only where the case needs it, so that there is little to read.

export const VERSION_1_2 = "#define CL_TARGET_OPENCL_VERSION 120";
export const VERSION_2_0 = "#define CL_TARGET_OPENCL_VERSION 200\n#define CL_USE_DEPRECATED_OPENCL_1_2_APIS";

export const HEADERS = `#define CL_SILENCE_DEPRECATION
#define _CRT_SECURE_NO_WARNINGS
#define _CRT_NONSTDC_NO_WARNINGS
#define _UCRT_NOISY_NAN /* Keeps NAN a constant for MSVC. */
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include <CL/cl.h>
#endif
#include <ctype.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <io.h>
#include <windows.h>
#define setenv(name, value, overwrite) (void)(getenv(name) || _putenv_s(name, value))
#define _Exit(status) TerminateProcess(GetCurrentProcess(), status)
#else
#include <unistd.h>
#endif

#define COUNT(array) (sizeof(array) / sizeof *(array))`;

export const BASICS = String.raw`enum { RIGHT = 0, BUG = 1, CANNOT_RUN = 2 };

/* Some drivers crash while they unload, so this leaves at once. */
static void finish(int status, const char *message) {
  puts(message);
  fflush(NULL);
  _Exit(status);
}

static void check(cl_int error, const char *call, int status) {
  if (error == CL_SUCCESS) return;
  printf("%s failed with error %d\n", call, (int)error);
  finish(status, status == BUG ? "FAIL: the driver refuses a valid kernel" : "The test could not run.");
}

static int starts_with(const char *text, const char *start) {
  while (*start && tolower((unsigned char)*text) == tolower((unsigned char)*start)) text++, start++;
  return !*start;
}

static cl_device_id find_device(const char *wanted) {
  cl_platform_id platforms[32];
  cl_uint platform_count = 0;
  check(clGetPlatformIDs(COUNT(platforms), platforms, &platform_count), "clGetPlatformIDs", CANNOT_RUN);
  for (cl_uint p = 0; p < platform_count && p < COUNT(platforms); p++) {
    cl_device_id devices[32];
    cl_uint device_count = 0;
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, COUNT(devices), devices, &device_count)) continue;
    for (cl_uint d = 0; d < device_count && d < COUNT(devices); d++) {
      char platform[512] = "", name[512] = "", version[512] = "", text[1600];
      clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof platform, platform, NULL);
      clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL);
      clGetDeviceInfo(devices[d], CL_DEVICE_VERSION, sizeof version, version, NULL);
      snprintf(text, sizeof text, "%s: %s (%s)", platform, name, version);
      for (const char *at = text; *at; at++) {
        if (!starts_with(at, wanted)) continue;
        printf("Device: %s\n", text);
        return devices[d];
      }
    }
  }
  printf("No device matches \"%s\".\n", wanted);
  return NULL;
}

static void print_build_log(cl_program program, cl_device_id device) {
  size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = calloc(size + 1, 1);
  if (log && !clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL)) puts(log);
  free(log);
}`;

export const UNPACK = String.raw`/* Each line has a count, and the bytes that are repeated so often. */
static void unpack(unsigned char *to, const char **lines, size_t line_count) {
  for (size_t line = 0; line < line_count; line++) {
    char *digits;
    for (unsigned long count = strtoul(lines[line], &digits, 16); count > 0; count--) {
      for (const char *at = digits + 1; *at != '\n'; at += 2)
        *to++ = (unsigned char)((at[0] % 16 + at[0] / 64 * 9) * 16 + at[1] % 16 + at[1] / 64 * 9);
    }
  }
}`;

export const CRASH = String.raw`/* A debugger stops before this is called. */
static void on_crash(int number) {
  const char *message = number == SIGSEGV   ? "FAIL: the driver crashed with SIGSEGV\n"
                        : number == SIGABRT ? "FAIL: the driver crashed with SIGABRT\n"
                        : number == SIGILL  ? "FAIL: the driver crashed with SIGILL\n"
                        : number == SIGFPE  ? "FAIL: the driver crashed with SIGFPE\n"
                                            : "FAIL: the driver crashed with SIGBUS or SIGTRAP\n";
  _Exit(write(1, message, (unsigned)strlen(message)) < 0 ? CANNOT_RUN : BUG);
}

#ifdef _WIN32
static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception) {
  char message[64];
  int length = sprintf(message, "FAIL: the driver crashed with 0x%08lX\n", exception->ExceptionRecord->ExceptionCode);
  return _Exit(write(1, message, length) < 0 ? CANNOT_RUN : BUG);
}
#endif

static void watch_for_crash(void) {
  signal(SIGABRT, on_crash);
#ifdef _WIN32
  SetUnhandledExceptionFilter(on_exception);
#else
  signal(SIGSEGV, on_crash);
  signal(SIGILL, on_crash);
  signal(SIGFPE, on_crash);
  signal(SIGBUS, on_crash);
  signal(SIGTRAP, on_crash);
#endif
}`;

export const HANG = String.raw`static void on_hang(int number) {
  static const char message[] = "FAIL: the driver hangs: the time limit has passed\n";
  (void)number;
  _Exit(write(1, message, sizeof message - 1) < 0 ? CANNOT_RUN : BUG);
}

#ifdef _WIN32
static DWORD watch_start;

static DWORD WINAPI wait_for_hang(LPVOID seconds) {
  Sleep(1000 * (DWORD)(size_t)seconds);
  on_hang(0);
  return 0;
}
#endif

static void watch_for_hang(unsigned seconds) {
#ifdef _WIN32
  watch_start = GetTickCount();
  CreateThread(NULL, 0, wait_for_hang, (LPVOID)(size_t)seconds, 0, NULL);
#else
  signal(SIGALRM, on_hang);
  alarm(seconds);
#endif
}`;

export const RESET = `/* Windows resets a GPU after 2 s, and a launch that hangs then fails. */
static void check_for_reset(cl_int error) {
#ifdef _WIN32
  if (error && GetTickCount() - watch_start >= 2000) finish(BUG, "FAIL: the driver hangs: Windows has reset the GPU");
#endif
  (void)error;
}`;

export const COMPARE = String.raw`/* One scalar in an element of a buffer. Its kind is 'i' (signed), 'u' (unsigned) or 'f' (floating). */
struct lane { size_t offset, size; char kind; const char *path; };

static cl_ulong bits_at(const unsigned char *at, const struct lane *lane) {
  cl_ulong bits = lane->kind == 'i' && at[lane->size - 1] & 0x80 ? ~(cl_ulong)0 : 0;
  memcpy(&bits, at, lane->size);
  return bits;
}

static double value_of(cl_ulong bits, const struct lane *lane) {
  union { cl_ulong bits; float f; double d; } as = {bits};
  if (lane->kind != 'f') return lane->kind == 'i' ? (double)(cl_long)bits : (double)bits;
  if (lane->size != 2) return lane->size == 4 ? as.f : as.d;
  unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = (exponent ? (1024.0 + fraction) * (1u << (exponent - 1)) : fraction) / 16777216;
  if (exponent == 31) size = fraction ? NAN : INFINITY;
  return bits & 0x8000 ? -size : size;
}

static int agree(cl_ulong expected, cl_ulong actual, const struct lane *lane, double allowance) {
  double a = value_of(expected, lane), b = value_of(actual, lane);
  if (expected == actual || allowance == INFINITY || (a != a && b != b)) return 1;
  if (allowance == 0) return a == 0 && b == 0 && !signed_zeros;
  return a - b <= allowance && b - a <= allowance;
}

static void print_value(const char *label, cl_ulong bits, const struct lane *lane) {
  if (lane->kind == 'f') printf("%s %.*g", label, lane->size == 8 ? 17 : 9, value_of(bits, lane));
  else printf(lane->kind == 'i' ? "%s %lld" : "%s %llu", label, (unsigned long long)bits);
}

/* Counts the wrong scalars and prints the first. "allowances" says how far each may be off, unless it is null. */
static size_t compare(const char *name, const void *expected, const void *actual, size_t size, size_t stride,
                      const struct lane *lanes, size_t lane_count, const void *allowances) {
  size_t wrong = 0;
  for (size_t scalar = 0; scalar / lane_count * stride < size; scalar++) {
    const struct lane *lane = &lanes[scalar % lane_count];
    size_t byte = scalar / lane_count * stride + lane->offset;
    double allowance = 0;
    if (byte + lane->size > size) continue;
    if (allowances) memcpy(&allowance, (const char *)allowances + scalar * sizeof allowance, sizeof allowance);
    cl_ulong a = bits_at((const unsigned char *)expected + byte, lane);
    cl_ulong b = bits_at((const unsigned char *)actual + byte, lane);
    if (agree(a, b, lane, allowance) || ++wrong > 16) continue;
    printf("%s[%zu]%s", name, scalar / lane_count, lane->path);
    print_value(": expected", a, lane);
    print_value(", actual", b, lane);
    puts("");
  }
  printf("%s: %zu wrong\n", name, wrong);
  return wrong;
}`;

export const PRINTF = String.raw`#ifdef _WIN32
static DWORD capture_start;

/* A driver's own C library keeps the standard output that it started with. So the program runs again, into a file. */
static void prepare_capture(void) {
  if (getenv("REPRO_PRINTS_TO_FILE")) return;
  WCHAR folder[MAX_PATH + 1], path[MAX_PATH];
  GetTempPathW(COUNT(folder), folder);
  GetTempFileNameW(folder, L"cl", 0, path);
  SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
  HANDLE file = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, 0, &inherited, CREATE_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, NULL);
  STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = file};
  startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
  PROCESS_INFORMATION child = {0};
  _putenv_s("REPRO_PRINTS_TO_FILE", "1");
  if (file == INVALID_HANDLE_VALUE || !CreateProcessW(NULL, GetCommandLineW(), NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child))
    finish(CANNOT_RUN, "Cannot capture printf's text.");
  char bytes[4096];
  DWORD status, size;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &status);
  SetFilePointer(file, 0, NULL, FILE_BEGIN);
  while (ReadFile(file, bytes, sizeof bytes, &size, NULL) && size) WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), bytes, size, &size, NULL);
  _Exit(status);
}

static void start_capture(void) {
  capture_start = GetFileSize(GetStdHandle(STD_OUTPUT_HANDLE), NULL);
}

static char *end_capture(void) {
  HANDLE file = GetStdHandle(STD_OUTPUT_HANDLE);
  DWORD size = GetFileSize(file, NULL) - capture_start;
  char *text = calloc(size + 1, 1);
  SetFilePointer(file, capture_start, NULL, FILE_BEGIN);
  if (!text || !ReadFile(file, text, size, &size, NULL)) finish(CANNOT_RUN, "Cannot read printf's text.");
  return text;
}
#else
static FILE *captured;
static int terminal;

static void prepare_capture(void) {
  captured = tmpfile();
  terminal = dup(1);
}

static void start_capture(void) {
  if (!captured || terminal < 0 || dup2(fileno(captured), 1) < 0) finish(CANNOT_RUN, "Cannot capture printf's text.");
}

static char *end_capture(void) {
  fflush(stdout);
  dup2(terminal, 1);
  fseek(captured, 0, SEEK_END);
  size_t size = (size_t)ftell(captured);
  char *text = calloc(size + 1, 1);
  rewind(captured);
  if (!text || fread(text, 1, size, captured) != size) finish(CANNOT_RUN, "Cannot read printf's text.");
  return text;
}
#endif

/* Steps over a number in both texts, if they are one value written in two ways, or are within the tolerance. */
static int skip_same_number(const char **expected, const char **actual) {
  char *a_end, *b_end;
  double a = strtod(*expected, &a_end), b = strtod(*actual, &b_end);
  size_t a_length = (size_t)(a_end - *expected), b_length = (size_t)(b_end - *actual);
  double allowance = printed_tolerance * (a > 1 ? a : a < -1 ? -a : 1);
  if (!a_length || !b_length || memchr(*expected, '\n', a_length) || memchr(*actual, '\n', b_length)) return 0;
  if (!isfinite(a)) {
    if (a != b && (a == a || b == b)) return 0;
    a_end += strspn(a_end, " "), b_end += strspn(b_end, " ");
  } else if (strcspn(*expected, "pP") < a_length) {
    if (a != b) return 0;
  } else if (allowance == 0 || !memchr(*expected, '.', a_length) || !(a - b <= allowance && b - a <= allowance)) {
    return 0;
  }
  *expected = a_end, *actual = b_end;
  return 1;
}

static int same_line(const char *a, const char *b) {
  for (;; a++, b++) {
    while (skip_same_number(&a, &b)) continue;
    a += *a == '\r', b += *b == '\r';
    if (!*a || *a == '\n' || *a != *b) return (!*a || *a == '\n') && (!*b || *b == '\n');
  }
}

static char *next_line(char *line) {
  line += strcspn(line, "\n");
  return line + (*line != 0);
}

/* In any order, since work-items have none. Each line of "actual" that is matched is taken out. */
static int same_lines(char *expected, char *actual) {
  for (; *expected; expected = next_line(expected)) {
    char *line = actual;
    while (*line && !same_line(expected, line)) line = next_line(line);
    if (!*line) return 0;
    size_t length = (size_t)(next_line(line) - line);
    actual = memmove(actual + length, actual, (size_t)(line - actual));
  }
  return !*actual;
}

static size_t compare_text(const char **parts, size_t part_count, char *actual, int lines_are_shared) {
  size_t size = 1, unequal = 0;
  long balance[256] = {0};
  for (size_t part = 0; part < part_count; part++) size += strlen(parts[part]);
  char *expected = malloc(size), *end = expected;
  if (!expected) finish(CANNOT_RUN, "Out of memory.");
  for (size_t part = 0; part < part_count; part++) end += strlen(strcpy(end, parts[part]));
  printf("printf, expected:\n%s\nprintf, actual:\n%s\n", expected, actual);
  for (const char *at = expected; *at; at++) balance[(unsigned char)*at]++;
  for (const char *at = actual; *at; at++) balance[(unsigned char)*at]--;
  for (int character = ' '; character < 256; character++) unequal += balance[character] != 0;
  return !same_lines(expected, actual) && (unequal || !lines_are_shared);
}`;
