#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { messageOf } from "@/lib/common/words";
import { resolveSettings } from "@/lib/settings/settings";
import { readSources } from "./sources";

// On a machine with much memory, V8 would let garbage grow to several times what is in use. With much less room
// than this, it collects several times during one batch.
setFlagsFromString("--heap-growing-percent=30");

try {
  const settings = resolveSettings(readSources(process.argv.slice(2), process.env));
  // Loaded late, so that `--help` and a mistyped flag answer at once.
  const { serve } = await import("./serve");
  await serve(settings, process.env, fileURLToPath(new URL("..", import.meta.url)));
} catch (error) {
  console.error(`warren: ${messageOf(error)}`);
  process.exit(1);
}
