import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError } from "@/lib/demo/api-error";
import type { Plural } from "@/lib/demo/catalog";
import type { Connection } from "@/lib/demo/client/connection";
import type { KubeClient } from "@/lib/demo/client/kube-client";
import type { KubeObject, ObjectOf } from "@/lib/demo/kinds";
import type { Controller, Pass } from "./controller";
import { daemonSetController } from "./daemon-sets";
import { evictionController } from "./eviction";
import { fluxController } from "./flux";
import { kubeletController } from "./kubelet";
import { startMirror } from "./mirror";
import { storageController } from "./storage";

const CONTROLLERS = {
  storage: storageController,
  kubelet: kubeletController,
  eviction: evictionController,
  daemonsets: daemonSetController,
  flux: fluxController,
} satisfies Record<string, Controller>;

export type ControllerName = keyof typeof CONTROLLERS;

const BATCH_MS = 20;
/** Passes also run this often when nothing has changed, so no controller needs timers or retries of its own. */
const IDLE_PASS_MS = 1000;

async function run(passes: Pass[]) {
  for (const result of await Promise.allSettled(passes.flatMap((pass) => [...pass()]))) {
    if (result.status === "fulfilled") continue;
    const error: unknown = result.reason;
    // The next pass gets over a conflict or a server that is down. These statuses mean that the request itself is
    // wrong.
    if (error instanceof ApiError && [400, 401, 415, 422].includes(error.status)) process.emitWarning(error);
  }
}

/** Resolves once each controller has made one pass, to a function that stops them and waits for their last writes. */
export async function startControllers(client: KubeClient, watch: Connection["watch"], names: ControllerName[]) {
  const stopping = new AbortController();
  const { signal } = stopping;
  setMaxListeners(0, signal);
  let wake = () => {};
  const mirrors = new Map<Plural, Promise<ReadonlyMap<string, KubeObject>>>();

  function mirror<P extends Plural>(plural: P) {
    const objects = mirrors.get(plural) ?? startMirror(plural, { client, watch, signal, onChange: () => wake() });
    mirrors.set(plural, objects);
    return objects as Promise<ReadonlyMap<string, ObjectOf<P>>>;
  }
  const nextWake = () => new Promise<void>((resolve) => (wake = resolve));

  const passes = await Promise.all(names.map((name) => CONTROLLERS[name]({ client, mirror }))).catch(
    (error: unknown) => {
      stopping.abort();
      throw error;
    },
  );
  let woken = nextWake();
  await run(passes);

  const ticker = setInterval(() => wake(), IDLE_PASS_MS);
  const loop = (async () => {
    while (!signal.aborted) {
      await woken;
      await sleep(BATCH_MS);
      woken = nextWake();
      if (!signal.aborted) await run(passes);
    }
  })();

  return async () => {
    stopping.abort();
    clearInterval(ticker);
    wake();
    await loop;
  };
}
