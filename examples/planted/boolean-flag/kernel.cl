// Marches rays over a sea of sine waves, and shades where they land.
#define MAX_STEPS 24
#define SHADOWS 1

typedef struct {
  float2 origin;
  float2 direction;
} Ray;

static Ray rayOf(int pixel, int width) {
  const float across = (float)pixel / width;
  Ray ray = {(float2)(0.0f, 3.0f), normalize((float2)(1.0f + across, -1.0f))};
  return ray;
}

static float fog(float range, float density) { return exp(-range * density); }

static float lambert(float slope, float2 light) {
  const float2 normal = normalize((float2)(-slope, 1.0f));
  return fmax(dot(normal, light), 0.0f);
}

static uchar4 toPixel(float3 colour) { return convert_uchar4_sat((float4)(colour * 255.0f, 255.0f)); }

kernel void march(global uchar4 *pixels, global float *depths, global int *steps, float time, float density) {
  const int pixel = get_global_id(0);
  const Ray ray = rayOf(pixel, get_global_size(0));

  float range = 0.0f;
  int taken = 0;
  bool above = true;
  while (above) {
    range += 0.5f;
    const float2 point = ray.origin + ray.direction * range;
    const float height = 0.4f * sin(point.x + time);
    above = point.y > height && ++taken < MAX_STEPS;
  }

  const float x = ray.origin.x + ray.direction.x * range;
  float light = lambert(0.4f * cos(x + time), (float2)(0.6f, 0.8f));
#if SHADOWS
  if (cos(x * 0.25f) < -0.5f) light *= 0.4f;
#endif
  const float3 water = (float3)(0.1f, 0.3f, 0.5f) * (0.2f + light);
  pixels[pixel] = toPixel(mix((float3)(0.8f), water, fog(range, density)));
  depths[pixel] = range;
  steps[pixel] = taken;
}
