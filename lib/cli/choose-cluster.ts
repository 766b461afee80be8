import { createHash } from "node:crypto";
import { homedir } from "node:os";
import path from "node:path";
import { type Connection, findCluster, tokenConnection } from "@/lib/cluster/kubeconfig";
import type { Maintenance } from "@/lib/maintenance/maintenance";
import { runtime } from "@/lib/server/current";
import type { Settings } from "@/lib/settings/settings";

/** The demo has no folder: its records live in memory, and so can never mix with a real cluster's. */
type Chosen = {
  connection: Connection;
  demo: boolean;
  folder: string | null;
  /** Gives the demo its past, and starts its technician, its worker, its reporter and its exhibits. */
  joinIn?: (maintenance: Maintenance) => void;
};

export function folderOf({ dataDir }: Settings, { name, server }: Connection, env: NodeJS.Dict<string>): string {
  if (dataDir) return dataDir;
  // Many clusters are simply called "kubernetes".
  const id = `${name.replaceAll(/[^\w.-]/g, "_").slice(0, 60)}-${createHash("sha256").update(server).digest("hex").slice(0, 8)}`;
  return path.join(env.XDG_STATE_HOME || path.join(homedir(), ".local", "state"), "warren", id);
}

export async function chooseCluster(settings: Settings, env: NodeJS.Dict<string>): Promise<Chosen> {
  const connection = settings.demo ? null : findCluster(settings, env);
  if (connection) return { connection, demo: false, folder: folderOf(settings, connection, env) };
  if (settings.auth === "cluster") throw new Error("--auth cluster needs a real cluster. Give one with --kubeconfig.");
  const { startDemo } = await import("@/lib/demo/start-demo");
  const { server, token, joinIn } = await startDemo({ rabbits: settings.demoRabbits });
  const { giveDemoHistory } = await import("@/lib/demo/demo-history");
  return {
    connection: tokenConnection("demo", server, token),
    demo: true,
    folder: null,
    joinIn(maintenance) {
      giveDemoHistory(maintenance.services);
      joinIn(maintenance, runtime().parts.problemWatch);
    },
  };
}
