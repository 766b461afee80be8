#!/usr/bin/env node
import { fileURLToPath } from "node:url";
import { messageOf } from "@/lib/common/words";
import { loadPages } from "@/lib/server/pages";
import { resolveSettings } from "@/lib/settings/settings";
import { readSources } from "./sources";

try {
  const settings = resolveSettings(readSources(process.argv.slice(2), process.env));
  // Loaded late, so that `--help` and a mistyped flag answer at once.
  const { serve } = await import("./serve");
  await serve(settings, process.env, (port) => loadPages(fileURLToPath(new URL("pages", import.meta.url)), port));
} catch (error) {
  console.error(`warren: ${messageOf(error)}`);
  process.exit(1);
}
