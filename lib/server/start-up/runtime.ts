// Puts the parts together. Everything that Next may call on is in the result.
import type { Logger } from "pino";
import { createAccess } from "@/lib/server/sign-in/access";
import { AgentTokens } from "@/lib/server/sign-in/agent-tokens";
import { asRefusal, callByName, failureOf, type Result } from "@/lib/server/api/dispatch";
import type { EndpointName } from "@/lib/server/api/endpoints";
import type { Parts } from "@/lib/server/api/parts";
import { withAttention } from "@/lib/server/api/released-problems";
import { namePeople } from "@/lib/record/audit/kube-log/name-people";
import { Api } from "@/lib/cluster/connection/api";
import { HttpCluster } from "@/lib/cluster/http-cluster";
import type { Connection } from "@/lib/cluster/connection/kubeconfig";
import { systemChance, systemClock } from "@/lib/common/clock";
import { endWithdrawnOperations } from "@/lib/maintenance/engine/cancelling/end-withdrawn";
import { Maintenance } from "@/lib/maintenance/maintenance";
import { createServices, type Services } from "@/lib/maintenance/engine/services";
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
import { watchProblems } from "@/lib/maintenance/problems/watch-problems";
import type { Settings } from "@/lib/server/settings/settings";
import type { Database } from "@/lib/store/database";
import { routes } from "@/lib/server/http/routes";

type Given = {
  settings: Settings;
  connection: Connection;
  database: Database;
  log: Logger;
  token: string | null;
  /** The site has named none, so that it is new at each start. */
  isTokenChosenByWarren?: boolean;
  port: number;
  /** Where browsers find it. */
  address: string;
  folder: string | null;
  /** Is told that the record is about another cluster. Unless that is a copy, it must end the process there and then. */
  refuse: (message: string) => void;
  /** The webhook is set up, and never called. */
  postsNothing?: true;
};

function logEntries({ record, log, settings }: Services): void {
  // The demo's own roll and plan would push the link to open off a new user's screen.
  if (settings.demo) return;
  record.on("entry", (entry, before) => {
    if (entry.outcome !== before?.outcome || entry.actor !== before.actor) log.info({ audit: entry }, "audit");
  });
}

function logConnection({ cache, log }: Services): void {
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
  const api = new Api(connection);
  const cluster = new HttpCluster(api, settings.labelsByRabbit);
  const services = createServices({
    settings,
    database,
    log,
    cluster,
    clusterName: settings.clusterName ?? connection.name,
    clock: systemClock,
    chance: systemChance,
  });
  const { cache, permissions } = services;
  requireSameCluster(services, refuse);
  logEntries(services);
  logConnection(services);
  const maintenance = new Maintenance(services);
  const stopNaming = settings.kubeAuditLog ? await namePeople(settings.kubeAuditLog, services) : null;
  const problemWatch = watchProblems(services);
  const feed = new Feed(services, problemWatch, withAttention);
  const stopReadingAhead = readAhead(services);
  const stopKeeping = keepForReports(services, () => feed.rows());
  const agentTokens = new AgentTokens(database, systemClock, given.isTokenChosenByWarren ?? false);
  const access = createAccess({ settings, api, cache, permissions, agentTokens }, token, port);
  const peers = new Peers(services);
  const jobReads = await startJobReads(services, cluster);
  const stopEvidence = keepEvidence(services, api);
  const readFleet = async () => ({ rabbits: cache.index.names(), nodes: cache.index.tables.nodes.all() });
  const setUp = new SetUpWatch(services, checksOf({ settings, cluster, folder, readFleet }), problemWatch);
  const parts: Parts = { services, api, cluster, setUp, maintenance, access, feed, problemWatch, peers, jobReads };
  const metrics = createMetrics(services, feed);
  const { webhookUrl } = settings;
  const post = webhookUrl && webhookAt(webhookUrl, { clusterName: services.clusterName, address });
  if (post) startNews(services, feed, postsNothing ? async () => {} : post);
  const stopEnding = endWithdrawnOperations(services);
  maintenance.start();

  return {
    parts,
    call: <Name extends EndpointName>(name: Name, headers: Headers, input: unknown = {}) =>
      callByName(parts, name, headers, input),
    routes: routes(parts, metrics),

    /** What a page starts from: who is looking, and the fleet as the stream's first message. */
    async visit(headers: Headers): Promise<Result<{ name: string; snapshot: string }>> {
      try {
        return { reply: { name: (await access.admit(headers)).name, snapshot: feed.snapshotJson() } };
      } catch (error) {
        return failureOf(asRefusal(parts, error));
      }
    },

    /** Resolves when the writes that are on their way are in. */
    async stop(): Promise<void> {
      jobReads.stop();
      setUp.stop();
      stopEnding();
      stopEvidence();
      stopReadingAhead();
      stopKeeping();
      feed.stop();
      problemWatch.stop();
      peers.stop();
      stopNaming?.();
      await maintenance.stop();
    },
  };
}

export type Runtime = Awaited<ReturnType<typeof startRuntime>>;
