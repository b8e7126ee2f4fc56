import { Builds } from "./builds.js";
import type { Answer, Message } from "./channel.js";
import type { RecorderContext } from "./context.js";
import { Launches } from "./launches.js";
import { commandHandlers } from "./observer.js";
import type { Replacements } from "./replacements.js";

/** Answers the layers of all of an application's processes. */
export function createRecorder(context: RecorderContext, replacements: Replacements) {
  const builds = new Builds(context, replacements);
  const launches = new Launches(context, builds);
  const handlers: Record<string, (message: Message) => unknown> = {
    ...(context.observer && commandHandlers(context.observer)),
    hello: (message) => context.onHello(message),
    source: (message) => builds.onSource(message),
    binary: (message) => builds.onBinary(message),
    export: (message) => builds.onExport(message),
    build: (message) => builds.onBuild(message),
    link: (message) => builds.onLink(message),
    kernel: (message) => builds.onKernel(message),
    launch: (message) => launches.onLaunch(message),
    before: (message) => launches.onBefore(message),
    enqueued: (message) => launches.onEnqueued(message),
    after: (message) => launches.onAfter(message),
    status: (message) => context.onStatus(message),
  };
  return {
    /** Whatever goes wrong here, the application runs on. */
    async answer(message: Message): Promise<Answer> {
      try {
        return ((await handlers[message.topic](message)) as Answer | undefined) ?? 0;
      } catch (error) {
        context.leaveOut(error);
        return 0;
      }
    },
    async finish(whyNotLoaded: string): Promise<{ loaded: boolean; notes: string[] }> {
      const loaded = context.environments.size > 0;
      if (loaded) launches.finish();
      else context.notes.add(`The capture layer was never loaded, so nothing was recorded. ${whyNotLoaded}`);
      await context.observer?.finish();
      if (context.failure) throw context.failure;
      return { loaded, notes: [...context.notes] };
    },
  };
}
