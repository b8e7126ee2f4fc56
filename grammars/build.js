// Rebuilds each named grammar's .wasm file from its grammar.js, and runs its corpus tests if it has any.
// Needs the tree-sitter CLI, and Debian's clang, lld-14 and wasi-libc.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";

function build(name) {
  const folder = new URL(`${name}/`, import.meta.url);
  const run = (commandLine) => {
    const [command, ...args] = commandLine.split(/\s+/);
    execFileSync(command, args, { cwd: folder, stdio: "inherit" });
  };
  run("tree-sitter generate");
  run(`clang --target=wasm32-unknown-emscripten -isystem /usr/include/wasm32-wasi -D__wasi__ -Isrc -Os -fPIC
    -fvisibility=hidden -c src/parser.c -o src/parser.o`);
  run(`wasm-ld-14 --experimental-pic -shared --no-entry --export=tree_sitter_${name} --strip-debug src/parser.o
    -o tree-sitter-${name}.wasm`);
  chmodSync(new URL(`tree-sitter-${name}.wasm`, folder), 0o644);
  if (existsSync(new URL("test", folder))) run("tree-sitter test");
}

const names = process.argv.slice(2);
for (const name of names.length > 0 ? names : ["opencl", "wgsl"]) build(name);
