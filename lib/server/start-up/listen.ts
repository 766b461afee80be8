import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { messageOf } from "@/lib/common/words";
import type { Settings } from "@/lib/server/settings/settings";

export async function listen({ host, port }: Settings): Promise<Server> {
  // Longer than a proxy keeps an idle connection, so that the proxy never reuses one that is being closed.
  const server = createServer({ keepAliveTimeout: 75_000 }).listen(port, host);
  await once(server, "listening").catch((error: unknown) => {
    throw new Error(`Warren cannot listen on ${host}, port ${port}: ${messageOf(error)}. Change --host or --port.`, {
      cause: error,
    });
  });
  return server;
}

/** Whether `listen` failed only because something else has the port. */
export const isPortTaken = (error: unknown) =>
  error instanceof Error && error.cause instanceof Error && "code" in error.cause && error.cause.code === "EADDRINUSE";
