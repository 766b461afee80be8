import { createHash } from "node:crypto";
import { homedir } from "node:os";
import path from "node:path";
import { type Connection, findCluster, tokenConnection } from "@/lib/cluster/connection/kubeconfig";
import type { Settings } from "@/lib/server/settings/settings";
import type { Runtime } from "./runtime";

/** The running Warren's parts, which the demo hands out to its stand-ins for people and clients. */
export type Joined = Runtime["parts"];

/** Starts a simulated cluster. `joinIn` then gives it a past, and starts its technician, worker and reporter. */
export type StartDemo = (size: {
  rabbits: number;
}) => Promise<{ server: string; token: string; joinIn: (warren: Joined) => void }>;

/** The demo has no folder: its records live in memory, and so can never mix with a real cluster's. */
type Chosen = { connection: Connection; demo: boolean; folder: string | null; joinIn?: (warren: Joined) => void };

/** The folder for the record: --data-dir, or else one for this cluster under the user's state folder. */
export function folderOf({ dataDir }: Settings, { name, server }: Connection, env: NodeJS.Dict<string>): string {
  if (dataDir) return dataDir;
  // A hash of the server's address is added, since many clusters are simply called "kubernetes".
  const id = `${name.replaceAll(/[^\w.-]/g, "_").slice(0, 60)}-${createHash("sha256").update(server).digest("hex").slice(0, 8)}`;
  return path.join(env.XDG_STATE_HOME || path.join(homedir(), ".local", "state"), "warren", id);
}

export async function chooseCluster(
  settings: Settings,
  env: NodeJS.Dict<string>,
  startDemo: StartDemo,
): Promise<Chosen> {
  const connection = settings.demo ? null : findCluster(settings, env);
  if (connection) return { connection, demo: false, folder: folderOf(settings, connection, env) };
  if (settings.auth === "cluster") throw new Error("--auth cluster needs a real cluster. Give one with --kubeconfig.");
  const { server, token, joinIn } = await startDemo({ rabbits: settings.demoRabbits });
  return { connection: tokenConnection("demo", server, token), demo: true, folder: null, joinIn };
}
