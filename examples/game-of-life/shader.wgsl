// Conway's Game of Life on many small boards at once. Each workgroup plays one board, which wraps at its edges.

struct Rules {
  // Bit n is set if a cell with n live neighbours is born, or survives.
  born: u32,
  survives: u32,
  generations: u32,
  // How much of a cell's glow is left after one generation.
  fade: f32,
}

struct Census {
  alive: atomic<u32>,
  births: atomic<u32>,
  oldest: atomic<u32>,
}

struct Cell {
  age: u32,
  glow: f32,
}

override SIDE = 8;

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<storage, read> seeds: array<u32>;
@group(1) @binding(0) var<storage, read_write> cells: array<Cell>;
@group(1) @binding(1) var<storage, read_write> censuses: array<Census>;

var<workgroup> board: array<u32, SIDE * SIDE>;

fn hash(seed: u32) -> u32 {
  var bits = seed * 747796405u + 2891336453u;
  bits = ((bits >> ((bits >> 28u) + 4u)) ^ bits) * 277803737u;
  return (bits >> 22u) ^ bits;
}

fn index_of(position: vec2i) -> i32 {
  let wrapped = (position + SIDE) % SIDE;
  return wrapped.y * SIDE + wrapped.x;
}

fn lives_on(is_alive: bool, neighbours: u32) -> bool {
  let rule = select(rules.born, rules.survives, is_alive);
  return extractBits(rule, neighbours, 1u) == 1u;
}

@compute @workgroup_size(SIDE, SIDE)
fn play(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let position = vec2i(local.xy);
  let own = index_of(position);
  var cell = Cell(u32(hash(seeds[group.x] + u32(own)) % 3u == 0u), 0.0);
  var births = 0u;

  for (var generation = 0u; generation < rules.generations; generation++) {
    board[own] = min(cell.age, 1u);
    workgroupBarrier();

    var neighbours: u32;
    for (var dy = -1; dy <= 1; dy++) {
      for (var dx = -1; dx <= 1; dx++) {
        if dx != 0 || dy != 0 {
          neighbours += board[index_of(position + vec2(dx, dy))];
        }
      }
    }
    workgroupBarrier();

    if lives_on(cell.age > 0u, neighbours) {
      births += u32(cell.age == 0u);
      cell = Cell(cell.age + 1u, 1.0);
    } else {
      cell = Cell(0u, cell.glow * rules.fade);
    }
  }

  cells[group.x * u32(SIDE * SIDE) + u32(own)] = cell;
  let census = &censuses[group.x];
  atomicAdd(&(*census).alive, min(cell.age, 1u));
  atomicAdd(&(*census).births, births);
  atomicMax(&(*census).oldest, cell.age);
}
