// Moves attached props: each follows its bone, and the ones that simulate also swing on a spring.
typedef struct {
  float4 position;
  float4 rotation;
  float4 velocity;
} Prop;

typedef struct {
  int bone;
  int simulated;
  float stiffness;
  float damping;
} Attachment;

static float4 conjugate(float4 q) { return (float4)(-q.xyz, q.w); }

static float4 multiply(float4 a, float4 b) {
  return (float4)(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

static float3 turn(float4 q, float3 v) { return multiply(multiply(q, (float4)(v, 0.0f)), conjugate(q)).xyz; }

static float4 blend(float4 from, float4 to, float weight) {
  const float side = dot(from, to) < 0.0f ? -1.0f : 1.0f;
  return normalize(from * (1.0f - weight) + to * (side * weight));
}

static float3 limit(float3 v, float most) {
  const float size = length(v);
  return size > most ? v * (most / size) : v;
}

kernel void moveProps(global Prop *props, global const Attachment *attachments, global const float4 *bonePositions,
                      global const float4 *boneRotations, global float4 *bounds, float dt) {
  const int id = get_global_id(0);
  const Attachment attachment = attachments[id];
  const bool simulated = attachments[id].simulated & 1;
  Prop prop = props[id];

  const float4 boneRotation = normalize(boneRotations[attachment.bone]);
  const float3 anchor = bonePositions[attachment.bone].xyz + turn(boneRotation, (float3)(0.0f, 0.1f, 0.0f));

  if (simulated) {
    const float3 pull = (anchor - prop.position.xyz) * 40.0f;
    prop.velocity.xyz = limit(prop.velocity.xyz * 0.9f + pull * dt, 12.0f);
    prop.position.xyz += prop.velocity.xyz * dt;
  } else {
    props[id].position = (float4)(anchor, prop.position.w);
    props[id].rotation = boneRotation;
    return;
  }

  const float radius = fabs(prop.position.w) + 0.05f;
  for (int corner = 0; corner < 2; corner++) {
    const float side = corner ? radius : -radius;
    bounds[2 * id + corner] = (float4)(prop.position.xyz + side, 0.0f);
  }

  if (simulated) {
    const float4 spin = (float4)(prop.velocity.zxy * (0.5f * dt), 1.0f);
    prop.rotation = blend(multiply(spin, prop.rotation), boneRotation, 0.25f);
  }
  props[id] = prop;
}
