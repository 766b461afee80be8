import { randomUUID } from "node:crypto";
import type { Joined } from "@/lib/server/start-up/choose-cluster";
import { EmbeddedApi } from "./api/embedded-api";
import { connect } from "./client/connection";
import { KubeClient } from "./client/kube-client";
import { startControllers } from "./controllers/start-controllers";
import { giveDemoHistory } from "./demo-history";
import { giveDemoEndedJobs } from "./ended-jobs";
import { startExhibits } from "./exhibits";
import { seedDemoFleet } from "./fleet/demo-fleet";
import { startFluxReporter } from "./flux-reporter";
import { startTechnician } from "./technician";
import { startWorker } from "./worker";

/**
 * Starts the embedded API with a made-up fleet, and the stand-ins for its controllers. Once Warren is connected to
 * `server`, `joinIn` gives it a past and starts the demo's people, worker and reporter.
 */
export async function startDemo({ rabbits = 64 }: { rabbits?: number } = {}) {
  const token = randomUUID();
  const api = new EmbeddedApi(new Map([[token, "demo"]]));
  const scene = await seedDemoFleet((time) => new KubeClient(api.sendAt(time)), rabbits);
  await api.start();

  const { server } = api;
  const { send, watch, close } = connect({ server, token });
  const stopControllers = await startControllers(new KubeClient(send), watch, [
    "storage",
    "kubelet",
    "eviction",
    "daemonsets",
    "flux",
  ]);

  return {
    server,
    token,
    joinIn: (warren: Joined) => {
      giveDemoHistory(warren);
      startTechnician(new KubeClient(send), warren.operations);
      startWorker(new KubeClient(send), warren);
      startFluxReporter(warren);
      giveDemoEndedJobs(warren);
      void startExhibits(warren, scene);
    },
    stop: async () => {
      await stopControllers();
      close();
      await api.stop();
    },
  };
}
