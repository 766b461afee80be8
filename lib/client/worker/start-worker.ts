import { randomUUID } from "node:crypto";
import os from "node:os";
import path from "node:path";
import { type Identity, Worker } from "./worker";
import { systemClock } from "@/lib/common/clock";
import type { WorkerReply } from "@/lib/maintenance/rolls/worker-calls";
import { RunFolders } from "./run-folders";
import type { Server } from "@/lib/client/server";

type Folders = Omit<ConstructorParameters<typeof RunFolders>[0], "stateDir"> & { stateDir?: string };

export const openRunFolders = ({ stateDir, ...given }: Folders) =>
  new RunFolders({
    ...given,
    stateDir:
      stateDir ?? path.join(process.env.XDG_STATE_HOME || path.join(os.homedir(), ".local", "state"), "warren", "runs"),
  });

export function startWorker(
  server: Server,
  runs: RunFolders,
  { name, ...offered }: Pick<Identity, "commands" | "operation"> & { name?: string },
): Worker {
  const identity = { name: name ?? os.hostname(), host: os.hostname(), instance: randomUUID(), ...offered };
  return new Worker({ identity, runs, clock: systemClock, call: (call) => server.post<WorkerReply>("/workers", call) });
}
