// Rebuilds tree-sitter-opencl.wasm from grammar.js, and runs the corpus tests.
// Needs the tree-sitter CLI, and Debian's clang, lld-14 and wasi-libc.
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";

function run(commandLine) {
  const [command, ...args] = commandLine.split(/\s+/);
  execFileSync(command, args, { cwd: new URL(".", import.meta.url), stdio: "inherit" });
}

run("tree-sitter generate");
run(`clang --target=wasm32-unknown-emscripten -isystem /usr/include/wasm32-wasi -D__wasi__ -Isrc -Os -fPIC
  -fvisibility=hidden -c src/parser.c -o src/parser.o`);
run(`wasm-ld-14 --experimental-pic -shared --no-entry --export=tree_sitter_opencl --strip-debug src/parser.o
  -o tree-sitter-opencl.wasm`);
chmodSync(new URL("tree-sitter-opencl.wasm", import.meta.url), 0o644);
run("tree-sitter test");
