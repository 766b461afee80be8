// `npm run dev`: the demo, with Next's development server in place of the built pages. Next reloads a page that has
// changed, and tsx restarts the process for any other change.
import next from "next";
import { commandList } from "@/lib/client/client";
import { startDemo } from "@/lib/demo/start-demo";
import type { Handler } from "@/lib/server/http/handler";
import { serve } from "@/lib/server/start-up/serve";
import { readSources } from "@/lib/server/start-up/sources";
import { resolveSettings } from "@/lib/server/settings/settings";

async function loadPages(port: number): Promise<Handler> {
  Object.assign(process.env, { NODE_ENV: "development", NEXT_TELEMETRY_DISABLED: "1" });
  const app = next({ dev: true, hostname: "127.0.0.1", port });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (request, response) => {
    // Hot reload evaluates code and adds styles, which Warren's Content-Security-Policy forbids.
    const policy = String(response.getHeader("content-security-policy"))
      .replace("script-src", "script-src 'unsafe-eval'")
      .replace("style-src 'self'", "style-src 'self' 'unsafe-inline'");
    response.setHeader("content-security-policy", policy);
    return handle(request, response);
  };
}

const sources = readSources(["--demo", ...process.argv.slice(2)], process.env, commandList);
await serve(resolveSettings(sources), process.env, { loadPages, startDemo });
