// Starts the server's own parts, so that `warren check` meets whatever would stop a real start.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Connection } from "@/lib/cluster/connection/kubeconfig";
import type { LoadPages } from "@/lib/server/http/pages";
import { openLog } from "./log";
import { startRuntime } from "./runtime";
import type { Settings } from "@/lib/server/settings/settings";
import { Database } from "@/lib/store/database";
import { isInUse } from "@/lib/store/folder";
import { isPortTaken, listen } from "./listen";

type Given = { settings: Settings; connection: Connection; folder: string; loadPages: LoadPages };

/** Waits for the first full read of the cluster, since only that shows whether the record is about this cluster. */
function firstFullRead(cache: ClusterCache): Promise<void> {
  return new Promise((resolve, reject) => {
    cache.on("status", () => {
      const { ready, trouble } = cache.status();
      if (ready) resolve();
      else if (trouble && trouble.code !== "connecting" && trouble.code !== "incomplete")
        reject(new Error(`The cluster cannot be read: ${trouble.cause.replace(/\.$/, "")}.`));
    });
  });
}

/**
 * Rejects with the error that a real start would end with. It works on a copy of the record in memory, writes nothing
 * to the cluster, serves no request and posts nothing. The parts are not stopped, so end the process afterwards.
 */
export async function rehearse({ settings, connection, folder, loadPages }: Given): Promise<void> {
  const database = new Database(folder, "a copy in memory");
  try {
    (await listen(settings)).close();
  } catch (error) {
    // A taken port is fine if a Warren is running on this data folder: that one will free the port when it is stopped.
    if (!isPortTaken(error) || !isInUse(folder)) throw error;
  }
  await new Promise((resolve, reject) => {
    startRuntime({
      settings: { ...settings, readOnly: true, peer: [] },
      connection,
      database,
      folder,
      log: openLog("silent"),
      token: null,
      port: settings.port,
      address: "",
      refuse: (message) => reject(new Error(message)),
      postsNothing: true,
    })
      .then(({ parts }) => firstFullRead(parts.cache))
      .then(resolve, reject);
  });
  await loadPages(settings.port);
}
