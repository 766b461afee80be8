import { randomBytes } from "node:crypto";
import { type AddressInfo, isIPv6 } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { isLoopback } from "@/lib/common/loopback";
import { setRuntime } from "./current";
import { gate } from "@/lib/server/http/gate";
import { openLog } from "./log";
import type { LoadPages } from "@/lib/server/http/pages";
import { startRuntime } from "./runtime";
import type { Settings } from "@/lib/server/settings/settings";
import { Database } from "@/lib/store/database";
import { chooseCluster, type StartDemo } from "./choose-cluster";
import { listen } from "./listen";

/**
 * How long a shutdown waits for writes in flight. One that takes longer stays unresolved, and the next start works out
 * its outcome from the intent in the record.
 */
const WAIT_FOR_WRITES = 1200;

function addressOf({ host, publicUrl }: Settings, port: number): string {
  const isWildcard = host === "0.0.0.0" || host === "::";
  const hostInUrl = isIPv6(host) ? `[${host}]` : host;
  const name = isWildcard ? "localhost" : hostInUrl;
  return publicUrl ?? `http://${name}:${port}`;
}

/**
 * Starts the server, and resolves once its link is printed. If you add a step that can fail, add it to `rehearse` too,
 * so that `warren check` finds the failure.
 */
export async function serve(
  given: Settings,
  env: NodeJS.Dict<string>,
  { loadPages, startDemo }: { loadPages: LoadPages; startDemo: StartDemo },
): Promise<void> {
  // Limit how far the heap grows between collections. On a machine with much memory, V8 would let garbage grow to
  // several times what is in use. With a much lower percentage, it would collect several times during one batch of
  // rabbits.
  setFlagsFromString("--heap-growing-percent=30");
  const cluster = await chooseCluster(given, env, startDemo);
  const settings = { ...given, demo: cluster.demo };
  // The log goes to standard error. The link goes to standard output instead, since it holds the token.
  const log = openLog(settings.logLevel);
  const database = new Database(cluster.folder);

  const ownToken = env.WARREN_TOKEN?.trim();
  const isPrivateDemo = settings.demo && isLoopback(settings.host) && !settings.publicUrl;
  const needsToken = settings.auth === "local" && !isPrivateDemo;
  const token = needsToken ? ownToken || randomBytes(24).toString("base64url") : null;

  const server = await listen(settings);
  const { port } = server.address() as AddressInfo;
  const started = startRuntime({
    ...cluster,
    settings,
    database,
    log,
    token,
    isTokenChosenByWarren: needsToken && !ownToken,
    port,
    address: addressOf(settings, port),
    refuse(message) {
      console.error(`warren: ${message}`);
      process.exit(1);
    },
  });
  const pages = started.then(() => loadPages(port));
  const handler = started.then((runtime) => {
    setRuntime(runtime);
    cluster.joinIn?.(runtime.parts);
    return gate({ ...runtime.parts, routes: runtime.routes }, async (request, response) =>
      (await pages)(request, response),
    );
  });
  server.on("request", (request, response) => void handler.then((handle) => handle(request, response)));

  async function stop() {
    server.close().closeAllConnections();
    await Promise.race([started.then((runtime) => runtime.stop()), sleep(WAIT_FOR_WRITES)]);
    database.close();
  }
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => void stop().finally(() => process.exit(0)));
  await Promise.all([handler, pages]);

  if (!isLoopback(settings.host) && !settings.publicUrl?.startsWith("https:")) {
    log.warn(
      `Warren listens on ${settings.host} with no HTTPS --public-url, so tokens and cookies cross the network in the clear.`,
    );
  }
  if (token && token.length < 16) log.warn("WARREN_TOKEN is short enough to guess. Use 16 random characters or more.");
  const link = `${addressOf(settings, port)}/${token && !ownToken ? `?token=${token}` : ""}`;
  console.log(
    settings.demo
      ? "Warren is running a demo: the cluster is simulated. To connect yours, give --kubeconfig FILE."
      : `Warren is watching ${cluster.connection.name} (${cluster.connection.server}). Its record is ${database.file}.`,
  );
  console.log(`Open ${link}${token && ownToken ? " and sign in with WARREN_TOKEN." : ""}`);
}
