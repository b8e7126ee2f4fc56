// What must not leave the machine: the user's name, the home folder and the names of hosts.
import { hostname } from "node:os";
import { basename } from "node:path";
import type { Side } from "../case/case.js";
import { homeFolder } from "../user-folders.js";

/** Names that tell nothing, and that are common words in paths and logs. */
const ANONYMOUS = /^(?:root|user|admin|localhost|.?)$/i;
const REMOTE = /^ssh:\/\/([^/]*)\//i;
const HOME_OF_ANYONE = /(?<![\w.-])(?:\/home|\/Users|[A-Z]:[\\/]+Users)[\\/]+[^\\/\s:;"']+/gi;

/** The folders of an absolute path that the system has not installed. */
const PRIVATE_FOLDERS =
  /(?<=^|[\s:;=,]|\s-I|^-I)(?:\/(?!(?:usr|etc|lib\w*|dev|sys)\/)|[A-Z]:[\\/])[^:;,]*[\\/](?=[^:;,\\/])/g;

export type Redact = (text: string) => string;

/** For text that is not ours: logs, paths and the values of variables. */
export function redactor(sides: readonly Side[]): Redact {
  const { USER, LOGNAME, USERNAME } = process.env;
  const remotes = sides.flatMap((side) => REMOTE.exec(side.device)?.[1].split(/[@,]|:\d+/) ?? []);
  const home = wholeWords([homeFolder()].filter((path) => basename(path) !== ""));
  const hosts = wholeWords([hostname(), hostname().split(".")[0], ...remotes].filter(identifies));
  const users = wholeWords([USER, LOGNAME, USERNAME, basename(homeFolder())].filter(identifies));
  return (text) =>
    text.replace(home, "$$HOME").replace(HOME_OF_ANYONE, "$$HOME").replace(hosts, "HOST").replace(users, "USER");
}

function identifies(name: string | undefined): name is string {
  return name !== undefined && !ANONYMOUS.test(name);
}

function wholeWords(words: readonly string[]): RegExp {
  const choices = words.map((word) => word.replace(/[^\w]/g, "\\$&")).join("|") || "(?!)";
  return new RegExp(`(?<![A-Za-z\\d])(?:${choices})(?![A-Za-z\\d])`, "g");
}

/** Only paths are redacted, since a user called `opt` must not break `-cl-opt-disable`. */
export function publicOptions(options: string, redact: Redact): string {
  return options.replace(/\S*[\\/]\S*/g, redact);
}

/** A side as the reader of the report would write it, on their own machine. */
export function publicSide({ device, options, env }: Side, redact: Redact): Side {
  const publicValue = (value: string) => redact(value.replace(PRIVATE_FOLDERS, "/path/to/"));
  return {
    device: device.replace(REMOTE, ""),
    ...(options && { options: publicOptions(options, redact) }),
    ...(env && { env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, publicValue(value)])) }),
  };
}
