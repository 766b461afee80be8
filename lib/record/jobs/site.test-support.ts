// The board and the inspector on a cluster that a test fills with objects as the API server would send them.
import { EventEmitter } from "node:events";
import type { ClusterCache } from "@/lib/cluster/cache";
import { JOB_PARTS, type JobPartReader, type PartKind } from "@/lib/cluster/kinds/job-parts";
import { WATCHED } from "@/lib/cluster/kinds/kinds";
import { DWS } from "@/lib/cluster/kinds/raw";
import { systemChance, systemClock } from "@/lib/common/clock";
import { problemsOn } from "@/lib/model/problems/looks.test-support";
import { ago, indexOf, rabbitIn, type Scene, storage } from "@/lib/model/rabbits/builders.test-support";
import type { Kind } from "@/lib/model/objects/objects";
import { joinRabbit } from "@/lib/model/rabbits/rabbit";
import { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";
import { JobBoard } from "./job-board";
import { JobInspector } from "./job-inspector";

export const MINUTE = 60_000;
const NAME = "fluxjob-1";
/** For a report of Flux's. */
export const NODES = [{ hostlist: "rabbit[1-2]-compute", state: "up" as const, reason: null }];
export const minutesAgo = (minutes: number) => ago(minutes * 60);

export const metadata = (namespace: string, more: object = {}) => ({
  name: NAME,
  namespace,
  creationTimestamp: minutesAgo(600),
  labels: { [`${DWS}/workflow.name`]: NAME },
  ...more,
});

export function startSite(scene: Scene = {}, database = new Database(null)) {
  const index = indexOf({ more: { storages: [storage({ key: "rabbit2" })] }, ...scene });
  const events = Object.assign(new EventEmitter(), { index, ready: true, live: true });
  const cache = Object.assign(events, { rabbit: (name: string) => joinRabbit(index, name) }) as unknown as ClusterCache;
  const onError = (error: unknown) => {
    throw error;
  };
  const problems = Object.assign(new EventEmitter(), {
    ofRabbit: (name: string) => problemsOn(rabbitIn(index, name)),
    rabbits: () => [],
  }) as unknown as ProblemStore;
  const shared = { cache, problems, clock: systemClock, chance: systemChance };
  const stuckAfter = 30 * MINUTE;
  const jobs = new JobBoard({
    ...shared,
    database,
    settings: { stuckAfter, longestJob: 14 * 1440 * MINUTE },
    log: { info() {}, warn() {}, error: onError },
  });

  const parts: Partial<Record<PartKind, object[]>> = {};
  const lists: PartKind[] = [];
  /** A test can make a list wait, or fail. */
  const server = { answer: (_kind: PartKind): Promise<unknown> | undefined => undefined };
  const listParts = async (kind: PartKind) => {
    lists.push(kind);
    await server.answer(kind);
    return (parts[kind] ?? []).map((raw) => JOB_PARTS[kind].slim(raw as never));
  };
  const inspector = new JobInspector({ ...shared, reader: { listParts } as JobPartReader, jobs, stuckAfter, onError });

  function put(kind: Kind, raw: object) {
    index.put(kind, WATCHED[kind].slim({ metadata: metadata("default"), ...raw } as never));
    events.emit("changed", kind);
  }
  function entry() {
    const found = jobs.entry(`default/${NAME}`);
    if (!found) throw new Error("the job is gone");
    return found;
  }
  return {
    events,
    jobs,
    parts,
    lists,
    server,
    inspector,
    put,
    stuck: () => entry().view.stuckKind,
    detail: () => inspector.detailOf(entry()),

    job(state: string, ready: boolean, minutes: number, { spec = {}, status = {}, meta = {} } = {}) {
      put("workflows", {
        metadata: metadata("default", meta),
        spec: { jobID: "f2", wlmID: "flux", desiredState: state, ...spec },
        status: { state, ready, desiredStateChange: minutesAgo(minutes), ...status },
      });
    },

    /** Bytes by rabbit. */
    servers(sizes: Record<string, number>, lastUpdate?: string) {
      const reported = Object.entries(sizes).map(
        ([name, size]) => [name, { allocationSize: size, ready: size > 0 }] as const,
      );
      put("servers", { status: { lastUpdate, allocationSets: [{ storage: Object.fromEntries(reported) }] } });
    },
  };
}
