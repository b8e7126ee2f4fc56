// A separable blur, one row at a time, with a histogram of what it changed.
#define RADIUS 3
#define BUCKETS 8

constant int WEIGHTS[2 * RADIUS + 1] = {1, 6, 15, 20, 15, 6, 1};

static int mirror(int x, int width) {
  if (x < 0) return -x;
  if (x >= width) return 2 * width - 2 - x;
  return x;
}

static int bucketOf(int change) {
  int bucket = 0;
  for (uint rest = abs(change); rest > 1 && bucket < BUCKETS - 1; rest >>= 1) bucket++;
  return bucket;
}

static uchar sharpen(int original, int blurred, int amount) {
  return convert_uchar_sat(original + (original - blurred) * amount / 16);
}

kernel void blurRow(global const uchar *source, global uchar *blurred, global uchar *sharpened,
                    global int *histogram, int width, int amount) {
  local uchar tile[16 + 2 * RADIUS];
  int tid = get_global_id(0);
  const int lane = get_local_id(0);

  for (int i = lane; i < 16 + 2 * RADIUS; i += 16) tile[i] = source[mirror(tid - lane + i - RADIUS, width)];
  barrier(CLK_LOCAL_MEM_FENCE);

  int sum = 0;
  for (int tap = 0; tap <= 2 * RADIUS; tap++) sum += WEIGHTS[tap] * tile[lane + tap];
  int value = (sum + 32) / 64;

  // The generator writes a guard for each border, however far away it is.
  if (tid < -1) value = 0;
  if (tid > width) value = 255;

  const int original = tile[lane + RADIUS];
  blurred[tid] = value;
  sharpened[tid] = sharpen(original, value, amount);
  atomic_inc(&histogram[bucketOf(original - value)]);
}
