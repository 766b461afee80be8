// A test fixture, the "desk": Warren's record and maintenance parts on a cluster in memory, with a clock that the test
// moves. The engine's queue is stopped, so no reconcile runs, and a step stays as a test, a rule or a roll left it.
import { EventEmitter, on } from "node:events";
import { setImmediate as letPromisesRun } from "node:timers/promises";
import { ClusterCache } from "@/lib/cluster/cache";
import { ApiError } from "@/lib/cluster/errors";
import { buildMaintenance } from "@/lib/maintenance/maintenance";
import type { Caller } from "@/lib/maintenance/permissions/caller";
import type { Cluster, WatchEvent } from "@/lib/cluster/cluster";
import type { Clock } from "@/lib/common/clock";
import { isRefusal } from "@/lib/common/refusal";
import type { Kind, Objects } from "@/lib/model/objects/objects";
import { indexOf, NNF_PODS, node, NOW, type Scene, storage } from "@/lib/model/rabbits/builders.test-support";
import type { Ask } from "@/lib/maintenance/planning/ask";
import { buildRecord } from "@/lib/record/record-parts";
import { resolveSettings } from "@/lib/server/settings/settings";
import { Database } from "@/lib/store/database";
import { type Confirmation, confirm } from "@/lib/maintenance/requests/confirm";

/** "viewer" may do nothing, and only "alice" may override the limits. */
export const person = (name: string): Caller => ({ name, account: null, subject: { name, groups: [] } });

/** The code of the refusal, or "done". */
export const outcomeOf = (attempt: Promise<unknown>) =>
  attempt.then(
    () => "done",
    (error: unknown) => (isRefusal(error) ? error.code : Promise.reject(error)),
  );

function manualClock() {
  let elapsed = 0;
  const timers = new Set<{ at: number; run: () => void }>();
  const clock: Clock = {
    now: () => NOW + elapsed,
    elapsed: () => elapsed,
    after(milliseconds, run) {
      const timer = { at: elapsed + milliseconds, run };
      timers.add(timer);
      // A fresh read sets a timer of 0 ms, which must fire without the test moving the clock.
      if (milliseconds === 0) void letPromisesRun().then(() => timers.delete(timer) && run());
      return () => void timers.delete(timer);
    },
  };
  async function pass(milliseconds: number) {
    const until = elapsed + milliseconds;
    for (;;) {
      await letPromisesRun();
      const [next] = [...timers].sort((a, b) => a.at - b.at);
      if (!next || next.at > until) return void (elapsed = until);
      timers.delete(next);
      elapsed = Math.max(elapsed, next.at);
      next.run();
    }
  }
  return { clock, pass };
}

/** A cluster of four rabbits. `scene` describes rabbit1, and the other three are healthy. */
function clusterWith(scene: Scene, clock: Clock) {
  const index = indexOf(scene);
  for (const key of ["rabbit2", "rabbit3", "rabbit4"]) {
    index.put("storages", storage({ key }));
    index.put("nodes", node({ key }));
    for (const pod of NNF_PODS) index.put("pods", { ...pod, key: `${pod.key}-${key}`, node: key });
  }
  const changes = new EventEmitter().setMaxListeners(0);
  let version = 1;
  let downUntil = 0;
  async function* eventsOf<K extends Kind>(kind: K) {
    for await (const [event] of on(changes, kind)) yield event as WatchEvent<K>;
  }
  function all<K extends Kind>(kind: K) {
    if (!index.readable.has(kind)) throw new ApiError(403, { message: `${kind} is forbidden` });
    return index.tables[kind].all();
  }
  const reads: Pick<Cluster, "list" | "get" | "watch" | "isAllowed"> = {
    list: async (kind) => ({ objects: all(kind), version: "1" }),
    get: async (kind, key) => all(kind).filter((object) => object.key === key),
    watch: async (kind) => (clock.elapsed() < downUntil ? Promise.reject(new Error("down")) : eventsOf(kind)),
    isAllowed: async (subject, { verb }) =>
      verb === "override" ? subject?.name === "alice" : subject?.name !== "viewer",
  };
  function put<K extends Kind>(kind: K, given: Objects[K]) {
    const object = { ...given, resourceVersion: String(++version) };
    index.put(kind, object);
    changes.emit(kind, { type: "put", object, version: object.resourceVersion });
  }
  function loseViewFor(milliseconds: number) {
    downUntil = clock.elapsed() + milliseconds;
    changes.emit("error", new Error("down"));
  }
  return { cluster: reads as Cluster, put, putUnwatched: index.put.bind(index), loseViewFor };
}

/** `flags` are settings as they are typed, by their names in the code. */
export async function openDesk(flags: Record<string, string> = {}, scene: Scene = {}) {
  const { clock, pass } = manualClock();
  const { cluster, ...changes } = clusterWith(scene, clock);
  const texts = Object.fromEntries(Object.entries(flags).map(([name, text]) => [name, [text]]));
  let ids = 0;
  const rethrow = ({ err }: { err: unknown }) => {
    throw err;
  };
  const chance = { fraction: () => 0.5, id: () => `id${++ids}` };
  const basics = {
    settings: resolveSettings([{ texts, where: (name) => name }]),
    clusterName: "test",
    database: new Database(null),
    log: { info() {}, warn() {}, error: rethrow },
    cluster,
    clock,
    chance,
    cache: new ClusterCache({ cluster, clock, chance }),
  };
  const recordParts = buildRecord(basics);
  const desk = { ...basics, ...recordParts, ...buildMaintenance({ ...basics, ...recordParts }).parts };
  await desk.engine.queue.stop();
  desk.cache.start();
  await pass(1000);

  /** alice previews it, and accepts all that she is shown. Resolves to the operation's id. */
  async function request(ask: Ask, changes: Partial<Confirmation> = {}, confirmer = "alice") {
    const { id: planId, confirmation, rabbits } = await desk.planner.preview(person("alice"), ask);
    const acknowledge = rabbits.flatMap(({ findings }) => findings.map(({ code }) => code));
    return confirm(desk, person(confirmer), { planId, confirmation, acknowledge, reason: "bad drive", ...changes });
  }
  return { ...desk, pass, ...changes, request };
}
