// Builds every part that has to do with changing rabbits, each after those that it needs. The `Needs` type at the top
// of a part's file says what it takes.
import type { ClusterCache } from "@/lib/cluster/cache";
import type { Cluster } from "@/lib/cluster/cluster";
import { FreshReads } from "@/lib/cluster/fresh-read";
import type { Chance, Clock } from "@/lib/common/clock";
import type { Log } from "@/lib/common/log";
import type { RecordParts } from "@/lib/record/record-parts";
import { ComputeDrainStore } from "@/lib/store/compute-drain-store";
import type { Database } from "@/lib/store/database";
import { StoredMap } from "@/lib/store/stored-map";
import { ComputeOrders } from "./computes/compute-orders";
import { Engine, type EngineSettings } from "./engine/engine";
import { FactFinder } from "./engine/fact-finder";
import { Memories } from "./engine/memory/memories";
import type { PausedRules } from "./engine/paused-rules";
import { RabbitReader } from "./engine/rabbit-reader";
import { Situations } from "./engine/situations";
import { StepComputes } from "./engine/step-computes";
import { OperationStore } from "./operations/operation-store";
import { Workers } from "./operations/workers";
import { Permissions } from "./permissions/permissions";
import { watchProblems } from "./problems/watch-problems";
import { Authorizer } from "./requests/authorizer";
import { Planner, type PlannerSettings } from "./requests/planner";
import { Refusals } from "./requests/refusals";
import { Rolls } from "./rolls/rolls";
import { RuleRunner, type RuleSettings } from "./rules/rule-runner";

type Needs = RecordParts & {
  cluster: Cluster;
  cache: ClusterCache;
  database: Database;
  clock: Clock;
  chance: Chance;
  log: Log;
  clusterName: string;
  settings: EngineSettings & PlannerSettings & RuleSettings & { wornAt: number; comeUpWithin: number };
};

/** Listeners are called in the order in which they were added, so the order in which the parts are built matters. */
export function buildMaintenance(needs: Needs) {
  const { cluster, cache, database, record, clock } = needs;

  // What has been asked for, and how far it has got.
  const operations = new OperationStore(database, record, clock);
  const computeDrains = new ComputeDrainStore(database, clock);
  const workers = new Workers(clock);
  const paused: PausedRules = new StoredMap(database, "paused");
  const memories = new Memories({ ...needs, operations, computeDrains });
  const state = { operations, computeDrains, workers, paused, memories };
  const base = { ...needs, ...state };

  // What a decision goes by.
  const reads = new FreshReads(cluster, clock, cache.index);
  const permissions = new Permissions(cluster, clock);
  const rabbitReader = new RabbitReader({ ...base, reads });
  const factFinder = new FactFinder(base);
  const stepComputes = new StepComputes(base);
  const situations = new Situations({ ...base, factFinder, stepComputes });

  // The only code that writes to a rabbit.
  const engine = new Engine({ ...base, reads, permissions, rabbitReader, stepComputes, situations });
  const { waitingList } = engine;

  // People's requests. `confirm` and the other functions in requests/ work with these.
  const planner = new Planner({ ...base, permissions, situations, waitingList });
  const refusals = new Refusals(database, record, clock);
  const authorizer = new Authorizer({ ...base, permissions, refusals });

  // The controllers, which run with nobody asking.
  const rules = new RuleRunner({ ...base, planner });
  const rolls = new Rolls({ ...base, rabbitReader, situations, waitingList });
  const computeOrders = new ComputeOrders({ ...base, reads });
  const problemWatch = watchProblems({ ...base, factFinder });

  return {
    parts: {
      ...state,
      permissions,
      rabbitReader,
      situations,
      engine,
      planner,
      refusals,
      authorizer,
      rules,
      rolls,
      computeOrders,
      problemWatch,
    },

    /** The engine comes last, as it starts the watches, and the others must be listening by then. */
    start(): void {
      rolls.start();
      computeOrders.start();
      rules.start();
      engine.start();
    },

    /** Resolves when the writes in flight have ended. */
    async stop(): Promise<void> {
      problemWatch.stop();
      await Promise.all([rules.stop(), rolls.stop(), engine.stop()]);
    },
  };
}
