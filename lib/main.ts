#!/usr/bin/env node
// The `warren` program: the client if a command is named, and otherwise the server. Each part is imported only when it
// is needed, so that a command or a mistyped flag answers at once.
import { fileURLToPath } from "node:url";
import { namesCommand } from "./client/names-command";
import { messageOf } from "./common/words";
import type { LoadPages } from "./server/http/pages";
import type { StartDemo } from "./server/start-up/choose-cluster";

const POST_FLAG = "--post-to-webhook";

async function settingsFrom(flags: string[]) {
  const { commandList } = await import("./client/client");
  const { readSources } = await import("./server/start-up/sources");
  const { resolveSettings } = await import("./server/settings/settings");
  return resolveSettings(readSources(flags, process.env, commandList));
}

const loadPages: LoadPages = async (port) =>
  (await import("./server/http/pages")).loadPages(fileURLToPath(new URL("pages", import.meta.url)), port);

const startDemo: StartDemo = async (size) => (await import("./demo/start-demo")).startDemo(size);

/** Resolves to the exit code. */
async function checkSetUp(flags: string[]): Promise<number> {
  const settings = await settingsFrom(flags.filter((flag) => flag !== POST_FLAG));
  const { check } = await import("./server/start-up/check");
  const { print } = await import("./client/output/terminal");
  return check(settings, process.env, { loadPages, print, postsToWebhook: flags.includes(POST_FLAG) });
}

const argv = process.argv.slice(2);

if (argv[0] !== "check" && namesCommand(argv)) {
  const { runClient } = await import("./client/client");
  process.exitCode = await runClient(argv);
} else {
  try {
    if (argv[0] === "check") process.exit(await checkSetUp(argv.slice(1)));
    const settings = await settingsFrom(argv);
    const { serve } = await import("./server/start-up/serve");
    await serve(settings, process.env, { loadPages, startDemo });
  } catch (error) {
    console.error(`warren: ${messageOf(error)}`);
    process.exit(1);
  }
}
