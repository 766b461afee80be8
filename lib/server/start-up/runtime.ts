// Builds the whole server, from the bottom up. Everything that Next may call on is in the result.
import { ClusterCache } from "@/lib/cluster/cache";
import type { Log } from "@/lib/common/log";
import { buildMaintenance } from "@/lib/maintenance/maintenance";
import type { AuditRecord } from "@/lib/record/audit/record";
import { buildRecord } from "@/lib/record/record-parts";
import { createAccess } from "@/lib/server/sign-in/access";
import { AgentTokens } from "@/lib/server/sign-in/agent-tokens";
import { asRefusal, callByName, failureOf, type Result } from "@/lib/server/api/dispatch";
import type { EndpointName } from "@/lib/server/api/endpoints";
import { namePeople } from "@/lib/record/audit/kube-log/name-people";
import { Api } from "@/lib/cluster/connection/api";
import { HttpCluster } from "@/lib/cluster/http-cluster";
import type { Connection } from "@/lib/cluster/connection/kubeconfig";
import { systemChance, systemClock } from "@/lib/common/clock";
import { endWithdrawnOperations } from "@/lib/maintenance/engine/cancelling/end-withdrawn";
import { startJobReads } from "@/lib/record/jobs/start-jobs";
import { keepForReports } from "@/lib/record/history/keep-for-reports";
import { readAhead } from "@/lib/record/history/read-ahead";
import { keepEvidence } from "@/lib/server/evidence/keep-evidence";
import { checksOf } from "@/lib/server/set-up/checks";
import { SetUpWatch } from "@/lib/server/set-up/set-up-watch";
import { Feed } from "@/lib/server/live/feed";
import { createMetrics } from "@/lib/server/monitoring/metrics";
import { startNews } from "@/lib/server/monitoring/news";
import { webhookAt } from "@/lib/server/monitoring/webhook";
import { requireSameCluster } from "./same-cluster";
import { Peers } from "@/lib/server/peers/peers";
import type { Settings } from "@/lib/server/settings/settings";
import type { Database } from "@/lib/store/database";
import { routes } from "@/lib/server/http/routes";

type Given = {
  settings: Settings;
  connection: Connection;
  database: Database;
  log: Log;
  token: string | null;
  /** The site has not set WARREN_TOKEN, so the token is new at each start. */
  isTokenChosenByWarren?: boolean;
  port: number;
  /** Warren's URL, for the links in the webhook's posts. */
  address: string;
  folder: string | null;
  /**
   * Called if the record is about another cluster. It must end the process before it returns, or the record gets
   * spoilt, unless `database` is only a copy.
   */
  refuse: (message: string) => void;
  /** The webhook is set up, and never called. */
  postsNothing?: true;
};

function logEntries(record: AuditRecord, log: Log): void {
  record.on("entry", (entry, before) => {
    if (entry.outcome !== before?.outcome || entry.actor !== before.actor) log.info({ audit: entry }, "audit");
  });
}

function logConnection(cache: ClusterCache, log: Log): void {
  let last = "connecting";
  cache.on("status", () => {
    const { trouble } = cache.status();
    if ((trouble?.code ?? "live") === last) return;
    last = trouble?.code ?? "live";
    if (trouble) log.warn(trouble, "the view of the cluster is not live");
    else log.info({ rabbits: cache.index.tables.storages.size }, "the view of the cluster is live");
  });
}

export async function startRuntime(given: Given) {
  const { settings, connection, database, log, token, port, address, folder, refuse, postsNothing } = given;
  const clusterName = settings.clusterName ?? connection.name;
  const clock = systemClock;
  const chance = systemChance;

  // The cluster, and Warren's view of it. The watches begin only at `maintenance.start()`.
  const api = new Api(connection);
  const cluster = new HttpCluster(api, settings.labelsByRabbit);
  const cache = new ClusterCache({ cluster, clock, chance });
  const basics = { api, cluster, cache, database, clock, chance, log, settings, clusterName };
  logConnection(cache, log);

  // What Warren remembers, and what it does to the rabbits.
  const recordParts = buildRecord(basics);
  const maintenance = buildMaintenance({ ...basics, ...recordParts });
  const core = { ...basics, ...recordParts, ...maintenance.parts };
  requireSameCluster(core, refuse);
  // Not in the demo, whose own operations would fill the terminal and scroll the start-up link out of a new user's
  // view.
  if (!settings.demo) logEntries(core.record, log);
  const stopNaming = settings.kubeAuditLog ? await namePeople(settings.kubeAuditLog, core) : null;

  // What it serves.
  const feed = new Feed(core);
  const stopReadingAhead = readAhead(core);
  const stopKeeping = keepForReports(core, () => feed.rows());
  const agentTokens = new AgentTokens(database, clock, given.isTokenChosenByWarren ?? false);
  const access = createAccess({ ...core, agentTokens }, token, port);
  const peers = new Peers(core);
  const jobReads = await startJobReads(core, cluster);
  const stopEvidence = keepEvidence(core);
  const readFleet = async () => ({ rabbits: cache.index.names(), nodes: cache.index.tables.nodes.all() });
  const setUp = new SetUpWatch(core, checksOf({ settings, cluster, folder, readFleet }));
  const parts = { ...core, feed, access, peers, jobReads, setUp };

  // What it tells others.
  const metrics = createMetrics(parts);
  const post = settings.webhookUrl && webhookAt(settings.webhookUrl, { clusterName, address });
  if (post) startNews(parts, postsNothing ? async () => {} : post);

  const stopEnding = endWithdrawnOperations(core);
  maintenance.start();

  return {
    parts,
    call: <Name extends EndpointName>(name: Name, headers: Headers, input: unknown = {}) =>
      callByName(parts, name, headers, input),
    routes: routes(parts, metrics),

    /**
     * What a page needs for its first render: the viewer's name, and the same snapshot that the event stream begins
     * with.
     */
    async visit(headers: Headers): Promise<Result<{ name: string; snapshot: string }>> {
      try {
        return { reply: { name: (await access.admit(headers)).name, snapshot: feed.snapshotJson() } };
      } catch (error) {
        return failureOf(asRefusal(log, error));
      }
    },

    /** Resolves when the writes to the cluster that are in flight have ended. */
    async stop(): Promise<void> {
      jobReads.stop();
      setUp.stop();
      stopEnding();
      stopEvidence();
      stopReadingAhead();
      stopKeeping();
      feed.stop();
      peers.stop();
      stopNaming?.();
      await maintenance.stop();
    },
  };
}

export type Runtime = Awaited<ReturnType<typeof startRuntime>>;
