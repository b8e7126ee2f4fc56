// A little of everything that the checker knows, for edits to break.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef enum { IDLE, BUSY = 4, DONE } Phase;
typedef struct { float2 at; uchar tag[3]; union { int count; float weight; }; } Cell;
struct Link { struct Link *next; const int key; Cell cell; };
constant int LIMIT = 2 + 1;
constant float4 PALETTE[] = {(float4)(1.0f), {1, 2, 3, 4}, [3] = (float4)((float2)(0), 1, 2)};
constant Cell FIRST = {.tag = "ab", .weight = 0.5f};
const sampler_t NEAREST = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
static int sum(const struct Link *link);

int *larger(int *a, int *b) { return *a > *b ? a : b; }

static int sum(const struct Link *link) {
  int total;
  for (total = 0; link != 0; link = link->next) total += link->key / LIMIT;
  return total;
}

float weigh(Phase phase, Cell cell) {
  float result;
  switch (phase) {
    case IDLE: result = cell.at.x; break;
    case BUSY: if (cell.tag[2]) return cell.weight;
    default: result = length(cell.at);
  }
  return result;
}

kernel __attribute__((reqd_work_group_size(4, 1, 1)))
void paint(global int4 *restrict out, constant float *in, volatile global uint *counter, global half *halves,
           read_only image2d_t source, write_only image2d_t target, Cell cell) {
  local float shared[LIMIT + 1][2];
  const size_t id = get_local_id(0);
  struct Link last = {0, 1, cell}, first = {&last, 2, {(float2)(1, 2), 1, 2, 3, {4}}};
  int low = 1, high = sizeof(Cell) % 5, tries = 0;
  float whole;
again:
  shared[id][1] = fract(weigh(BUSY, (Cell){.at = vload2(id, in)}), &whole) + whole;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (tries++ < 2 && atomic_add(counter, 1u) > 2u) goto again;
  float4 colour = read_imagef(source, NEAREST, (int2)(id, 0)) * PALETTE[3].w;
  char4 bytes = convert_char4_sat(colour) + (char)1;
#pragma unroll 2
  for (int i = 0; i < 4; i++) {
    if (any(bytes.lo < (char)0)) continue;
    colour.zx = colour.s01 > 0.5f ? mix(colour.odd, 1.0f, whole) : (float2)(shared[3][0]);
    bytes <<= i;
  }
  do halves[id] *= 2.0h; while (--*larger(&low, &high) > 0);
  write_imagef(target, get_image_dim(source) - 1, clamp(colour, 0.0f, 1.0f));
  out[id] = select(as_int4(colour), (int4)(sum(&first)), isnan(colour)) ^ min(low, high);
  printf("%d %v4hlf %s\n", low, colour, "done");
}
