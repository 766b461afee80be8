#!/usr/bin/env node
// Each part is loaded only when it is wanted, so that a command or a mistyped flag answers at once.
import { fileURLToPath } from "node:url";
import { messageOf } from "@/lib/common/words";
import { namesCommand } from "./names-command";

const argv = process.argv.slice(2);

const POST_FLAG = "--post-to-webhook";
const isCheck = argv[0] === "check";

if (!isCheck && namesCommand(argv)) {
  const { runClient } = await import("@/lib/client/client");
  process.exitCode = await runClient(argv);
} else {
  try {
    const { readSources } = await import("./sources");
    const { resolveSettings } = await import("@/lib/settings/settings");
    const settings = resolveSettings(
      readSources(isCheck ? argv.slice(1).filter((one) => one !== POST_FLAG) : argv, process.env),
    );
    const { loadPages } = await import("@/lib/server/pages");
    const pages = (port: number) => loadPages(fileURLToPath(new URL("pages", import.meta.url)), port);
    if (isCheck) {
      const { check } = await import("./check");
      process.exit(await check(settings, process.env, pages, { postsToWebhook: argv.includes(POST_FLAG) }));
    }
    const { serve } = await import("./serve");
    await serve(settings, process.env, pages);
  } catch (error) {
    console.error(`warren: ${messageOf(error)}`);
    process.exit(1);
  }
}
