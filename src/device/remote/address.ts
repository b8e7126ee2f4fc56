import { InputError } from "../../errors.js";

/** No part may start with a dash, or hold what a shell in the user's ssh configuration would act on. */
const HOST = /^(?:(\w[\w.@-]*)@)?(?:(\w[\w.-]*)|\[([\da-f:.]+)\])(?::(\d{1,5}))?$/i;

export interface Host {
  /** As the user wrote it. */
  readonly name: string;
  /** The end of ssh's command line. */
  readonly arguments: readonly string[];
}

export interface Address {
  readonly hosts: readonly Host[];
  /** The device's name on those hosts. */
  readonly device: string;
}

export function isRemote(name: string): boolean {
  return /^\s*ssh:/i.test(name);
}

export function parseAddress(name: string): Address {
  const refuse = (cause: string) =>
    new InputError(`The device "${name}" ${cause}. Write ssh://[user@]host[:port][,host...]/DEVICE.`);
  const [, hosts, device] = /^ssh:\/\/([^/]*)\/(.+?)\/?$/i.exec(name.trim()) ?? [];
  if (!device || isRemote(device)) throw refuse("does not name a host and then a device");
  const parseHost = (host: string): Host => {
    const [, user, hostName, ipv6, port] = HOST.exec(host) ?? [];
    if (!(hostName ?? ipv6)) throw refuse(`has "${host}" in place of a host`);
    if (Number(port) === 0 || Number(port) > 0xffff) throw refuse(`has the port ${port}, which is not from 1 to 65535`);
    const options = [...(user ? ["-l", user] : []), ...(port ? ["-p", port] : [])];
    return { name: host, arguments: [...options, "--", hostName ?? ipv6] };
  };
  return { hosts: hosts.split(",").map((host) => parseHost(host.trim())), device };
}
