// Locks a result folder. The operating system holds the lock for the process, so none is ever left behind.
import { once } from "node:events";
import { constants } from "node:fs";
import { open, realpath } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { digest } from "../digest.js";

/** The BSDs and macOS lock a file as it is opened. Node has no name for the flag. */
const O_EXLOCK = 0x20;

type Release = () => Promise<void>;

/** Undefined if another run holds the folder. */
export async function lockFolder(folder: string): Promise<Release | undefined> {
  const name = `clshrink-${digest(await realpath(folder))}`;
  try {
    if (process.platform === "linux") return await holdName(`\0${name}`);
    if (process.platform === "win32") return await holdPipe(`\\\\.\\pipe\\${name}`);
    const handle = await open(folder, constants.O_RDONLY | constants.O_NONBLOCK | O_EXLOCK);
    return () => handle.close();
  } catch (error) {
    if (["EADDRINUSE", "EAGAIN"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** Wine lets a second process listen on a pipe. */
async function holdPipe(path: string): Promise<Release | undefined> {
  const socket = connect(path);
  const isHeld = await once(socket, "connect").then(
    () => true,
    () => false,
  );
  socket.destroy();
  return isHeld ? undefined : holdName(path);
}

/** Only one process can listen under a local name. This one is in no file system, and closes every connection. */
async function holdName(path: string): Promise<Release> {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen({ path, exclusive: true }).unref(), "listening");
  return () => new Promise((resolve) => server.close(() => resolve()));
}
