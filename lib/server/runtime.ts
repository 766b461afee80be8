// Puts the parts together. Everything that Next may call on is in the result.
import type { Logger } from "pino";
import { createAccess } from "@/lib/access/access";
import { Permissions } from "@/lib/access/permissions";
import { asRefusal, callByName, callByRoute, failureOf, orRefusal, type Result } from "@/lib/api/doors";
import type { EndpointName } from "@/lib/api/endpoints";
import type { Engine } from "@/lib/api/engine";
import { followCluster } from "@/lib/audit/follow-cluster";
import { namePeople } from "@/lib/audit/name-people";
import { Observer } from "@/lib/audit/observer";
import { AuditRecord } from "@/lib/audit/record";
import { Api } from "@/lib/cluster/api";
import { ClusterCache } from "@/lib/cluster/cache";
import type { Connection } from "@/lib/cluster/kubeconfig";
import { Resources } from "@/lib/cluster/resources";
import { Feed } from "@/lib/live/feed";
import { createMetrics } from "@/lib/monitoring/metrics";
import { startWebhook } from "@/lib/monitoring/webhook";
import { Confirmer } from "@/lib/operations/confirm";
import { cancelOnContraryChanges } from "@/lib/operations/contrary-changes";
import { OperationStore } from "@/lib/operations/operation-store";
import { Planner } from "@/lib/operations/planner";
import { Queue } from "@/lib/operations/queue";
import { RuleRunner } from "@/lib/operations/rule-runner";
import type { Services } from "@/lib/operations/services";
import type { Settings } from "@/lib/settings/settings";
import type { Database } from "@/lib/store/database";
import { Shelf } from "@/lib/store/shelf";
import { SIGN_IN_ROUTES } from "./sign-in-routes";

type Given = {
  settings: Settings;
  connection: Connection;
  database: Database;
  log: Logger;
  token: string | null;
  port: number;
};

function createServices({ settings, connection, database, log }: Given): Services {
  const resources = new Resources(new Api(connection));
  const record = new AuditRecord(database);
  record.on("entry", (entry, before) => {
    if (entry.outcome !== before?.outcome || entry.actor !== before.actor) log.info({ audit: entry }, "audit");
  });
  return {
    settings,
    resources,
    database,
    record,
    log,
    cache: new ClusterCache(resources),
    observer: new Observer(database, record),
    permissions: new Permissions(resources.api),
    operations: new OperationStore(database, record),
    lastStart: new Shelf(database, "last start"),
    paused: new Shelf(database, "paused"),
  };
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
  const services = createServices(given);
  const { settings, cache, observer, database, record, permissions, resources, log } = services;
  const stopNaming = settings.kubeAuditLog ? await namePeople(settings.kubeAuditLog, record, log) : null;
  const stopFollowing = followCluster(cache, observer, database, log);
  const feed = new Feed(services);
  const queue = new Queue(services);
  const planner = new Planner(services, queue);
  const rules = new RuleRunner(services, planner);
  const access = createAccess({ settings, api: resources.api, cache, permissions }, given.token, given.port);
  const engine: Engine = { services, access, feed, planner, confirmer: new Confirmer(services, planner, queue) };
  const metrics = createMetrics(services, feed);

  cancelOnContraryChanges(services);
  logConnection(services);
  if (settings.webhookUrl) startWebhook(settings.webhookUrl, services, feed);
  rules.start();
  queue.start();
  cache.start();

  return {
    engine,
    call: <Name extends EndpointName>(name: Name, headers: Headers, input: unknown = {}) =>
      callByName(engine, name, headers, input),
    serveApi: (request: Request) => callByRoute(engine, request),
    serveSignIn: (name: keyof typeof SIGN_IN_ROUTES, request: Request) =>
      orRefusal(engine, () => SIGN_IN_ROUTES[name](engine, request)),
    serveMetrics: ({ headers }: Request) =>
      orRefusal(engine, async () => {
        await access.admit(headers);
        return new Response(await metrics.metrics(), { headers: { "content-type": metrics.contentType } });
      }),

    /** What a page starts from: who is looking, and the fleet as the stream's first message. */
    async visit(headers: Headers): Promise<Result<{ name: string; snapshot: string }>> {
      try {
        return { reply: { name: (await access.admit(headers)).name, snapshot: feed.snapshotJson() } };
      } catch (error) {
        return failureOf(asRefusal(engine, error));
      }
    },

    /** Resolves when the writes that are on their way are in. */
    async stop(): Promise<void> {
      rules.stop();
      feed.stop();
      stopFollowing();
      stopNaming?.();
      cache.stop();
      await queue.stop();
    },
  };
}

export type Runtime = Awaited<ReturnType<typeof startRuntime>>;
