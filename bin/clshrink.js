#!/usr/bin/env node
// The far end of an ssh:// device loads nothing else, so that it starts quickly.
if (process.argv[2] === "worker") {
  const { serve } = await import("../dist/device/remote/serve.js");
  await serve();
} else {
  const { main } = await import("../dist/cli/main.js");
  await main(process.argv.slice(2));
}
