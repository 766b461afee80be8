// A support bundle: what a vendor would ask for about a rabbit or a job, as one .tar.gz.
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import pLimit from "p-limit";
import { pack } from "tar-stream";
import type { ClusterCache } from "@/lib/cluster/cache";
import { REQUESTS_AT_ONCE } from "@/lib/cluster/cluster";
import type { Api } from "@/lib/cluster/connection/api";
import type { HttpCluster } from "@/lib/cluster/http-cluster";
import { type Clock, isoTime } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { isRefusal } from "@/lib/common/refusal";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { History } from "@/lib/record/history/history";
import { timelineOf } from "@/lib/record/history/timeline";
import type { BoardJob } from "@/lib/record/jobs/job-board";
import { rabbitsToBlame } from "@/lib/record/jobs/stuck/stuck";
import { slotsOf } from "@/lib/model/hardware/drives";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isNodeSilent } from "@/lib/model/pods/pods";
import { idOf, inOrder, type Problem, textAsSeen } from "@/lib/model/problems/problem";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { daemonOf } from "@/lib/model/rabbits/software";
import { versionsAmong } from "@/lib/model/rabbits/versions";
import type { ProblemStore } from "@/lib/store/problem-store";
import { version } from "@/package.json";
import {
  fileSystemsOf,
  objectsOfFileSystem,
  objectsOfJob,
  objectsOfJobsOn,
  objectsOfRabbit,
  objectsOfSite,
  type Wanted,
} from "./bundle-objects";
import { EventLists, type EventQuery } from "./event-lists";
import { eventsOfJob, eventsOfRabbit } from "./events";
import { type Reader, readLog, USUAL_LINES } from "./logs";
import { unlessAborted, withPatience } from "./patience";
import { redacted } from "./redact";
import { readRelease } from "./release";
import { whyUnread } from "./unread";

export type BundleNeeds = {
  api: Api;
  cluster: HttpCluster;
  cache: ClusterCache;
  record: AuditRecord;
  history: History;
  problems: ProblemStore;
  clock: Clock;
  clusterName: string;
};

/**
 * By file name, a function that reads the file's content. Text is stored as it is, and anything else as JSON. Null
 * leaves the file out.
 */
type Files = Record<string, (signal: AbortSignal) => unknown>;

const HISTORY_DAYS = 90;
const MOST_ENTRIES = 500;
const MOST_RABBITS_OF_A_JOB = 8;
/** The time allowed for all of a bundle's reads. The client, like most proxies, gives up after a minute of silence. */
const PATIENCE = 40_000;
/**
 * The kubelet's error for a container with no previous log. A pod's restart count covers all its containers, so that
 * log is also requested for some that never restarted. Nothing is missing then, and the README does not list it.
 */
const NEVER_RESTARTED = /previous terminated container .* not found/;

function problemLines(problem: Problem): string[] {
  const { rabbit, began, since, notes, jobs } = problem;
  return [
    `- ${rabbit ? `${rabbit}: ` : ""}${textAsSeen(problem)}. Since ${began ?? since}.`,
    ...(jobs.length > 0 ? [`  Jobs hit: ${jobs.join(", ")}`] : []),
    ...notes.map(({ time, by, text }) => `  ${time} ${by}: ${text}`),
  ];
}

function whyLogsAreMissing(rabbit: Rabbit): string[] {
  const { pods, daemons } = rabbit;
  if (isNodeSilent(rabbit)) return [`${rabbit.name} is down, and its logs are on it.`];
  if (!pods) return [`The logs of ${rabbit.name}, as pods cannot be read.`];
  return daemons
    .filter(({ role }) => !pods.some((pod) => pod.role === role))
    .map(({ name }) => `${rabbit.name} has no ${name} pod, and so no log of it.`);
}

/** Builds one bundle. Its methods describe groups of `Files`, and `pack` reads them all and makes the archive. */
class Bundle {
  /** Sentences on what is left out, for the bundle's README. */
  readonly unread: string[] = [];
  readonly #eventLists: EventLists;
  /**
   * Limits how many lists run at once. Logs are not limited, as requests to kubelets that hang would block the others.
   */
  readonly #limit = pLimit(REQUESTS_AT_ONCE);

  constructor(
    private readonly needs: BundleNeeds,
    private readonly reader: Reader,
  ) {
    this.#eventLists = new EventLists(needs.api);
  }

  objects(folder: string, wanted: Wanted[]): Files {
    const read = ([kind, selection]: Wanted, signal: AbortSignal) =>
      this.#limit(() => unlessAborted(signal, () => this.needs.cluster.listWhole(kind, selection))).catch(
        (error: unknown) => {
          this.unread.push(whyUnread(`${folder}${kind}`, `list ${kind}`, error));
          return null;
        },
      );
    return Object.fromEntries(wanted.map((one) => [`${folder}objects/${one[0]}.json`, (signal) => read(one, signal)]));
  }

  async events(sources: EventQuery[]) {
    const { events, unread } = await this.#eventLists.read(sources);
    if (unread) this.unread.push(unread);
    return events;
  }

  logs(folder: string, rabbit: Rabbit): Files {
    this.unread.push(...whyLogsAreMissing(rabbit));
    const pods = isNodeSilent(rabbit) ? [] : (rabbit.pods?.filter(daemonOf) ?? []);
    const wanted = pods.flatMap((pod) =>
      pod.containers.flatMap((container) =>
        (pod.restarts > 0 ? [false, true] : [false]).map((previous) => ({ pod, container, previous })),
      ),
    );
    return Object.fromEntries(
      wanted.map(({ pod, container, previous }) => {
        const file = `${folder}logs/${pod.name}/${container}${previous ? ".previous" : ""}.log`;
        const read = async () => {
          try {
            const { log, cut } = await readLog(this.reader, pod, { container, previous });
            if (cut) this.unread.push(`The older lines of ${file}, which has the newest 1 MiB.`);
            return log;
          } catch (error) {
            if (!isRefusal(error)) throw error;
            if (!NEVER_RESTARTED.test(error.message)) this.unread.push(error.message);
            return null;
          }
        };
        return [file, read];
      }),
    );
  }

  /** A file with the newest MOST_ENTRIES of a list. `read` must give up to `limit` entries, newest first. */
  newest(file: string, read: (limit: number) => unknown[] | Promise<unknown[]>): Files {
    return {
      [file]: async () => {
        const entries = await read(MOST_ENTRIES + 1);
        if (entries.length > MOST_ENTRIES)
          this.unread.push(`The older entries of ${file}, which has the newest ${MOST_ENTRIES}.`);
        return entries.slice(0, MOST_ENTRIES);
      },
    };
  }

  rabbit(folder: string, rabbit: Rabbit): Files {
    const { history, record, problems, clock } = this.needs;
    const rabbits = [rabbit.name];
    const period = { since: clock.now() - HISTORY_DAYS * 86_400_000, until: clock.now() };
    return {
      ...this.objects(folder, objectsOfRabbit(rabbit.name)),
      ...this.logs(folder, rabbit),
      [`${folder}events.json`]: () => this.events(eventsOfRabbit(rabbit)),
      [`${folder}drives.json`]: () => slotsOf(rabbit),
      [`${folder}outages.json`]: () => {
        const { since, outages } = timelineOf(history, rabbit.name, period);
        if (since !== isoTime(period.since)) this.unread.push(`The outages of ${rabbit.name} before ${since}.`);
        return outages;
      },
      ...this.newest(`${folder}closed-problems.json`, (limit) => problems.closedIn(period, { rabbits, limit })),
      ...this.newest(`${folder}record.json`, async (limit) => (await record.page({ rabbits }, limit)).entries),
    };
  }

  async pack(name: string, files: Files, rabbits: Rabbit[]): Promise<Buffer> {
    const { api, problems, clock, clusterName } = this.needs;
    const versions = async () => {
      const { release, unread } = await readRelease(api);
      if (unread) this.unread.push(unread);
      return { release, images: versionsAmong(rabbits), warren: version };
    };
    const all: Files = { ...files, ...this.objects("", objectsOfSite), "versions.json": versions };
    const readAll = (signal: AbortSignal) =>
      Promise.all(
        Object.entries(all).map(async ([file, read]) => {
          const content = await read(signal);
          return { file, text: content === null ? null : redacted(content) };
        }),
      );
    const contents = await withPatience(readAll, PATIENCE);
    const open = inOrder([
      ...present([problems.get(idOf(name, "job-stuck"))]),
      ...rabbits.flatMap((rabbit) => problems.ofRabbit(rabbit.name)),
    ]);
    const readMe = [
      ...(open.length > 0 ? ["Open problems:", ...open.flatMap(problemLines)] : ["No problem is open."]),
      "",
      `Support bundle for ${name} on ${clusterName}, made by Warren at ${isoTime(clock.now())}.`,
      `It has the last ${USUAL_LINES} lines of each log, and ${HISTORY_DAYS} days of outages and closed problems.`,
      "Environments, command lines and whatever looked like a secret are removed. Read the logs before you send them.",
      "",
      this.unread.length > 0 ? "Left out:" : "Everything could be read.",
      ...new Set(this.unread.sort()),
      "",
    ];
    const archive = pack();
    for (const { file, text } of [{ file: "README.txt", text: redacted(readMe.join("\n")) }, ...contents])
      if (text !== null) archive.entry({ name: `${name}/${file}` }, text);
    archive.finalize();
    return promisify(gzip)(await buffer(archive));
  }
}

/** `summary` is the API's reply for the rabbit, which becomes summary.json. */
export function bundleOfRabbit(needs: BundleNeeds, reader: Reader, rabbit: Rabbit, summary: object): Promise<Buffer> {
  const bundle = new Bundle(needs, reader);
  const files = {
    "summary.json": () => summary,
    ...bundle.rabbit("", rabbit),
    ...bundle.objects("", objectsOfJobsOn(rabbit)),
  };
  return bundle.pack(rabbit.name, files, [rabbit]);
}

/** Includes the files of up to MOST_RABBITS_OF_A_JOB of the job's rabbits, first those that hold the job up. */
export function bundleOfJob(
  needs: BundleNeeds,
  reader: Reader,
  { facts, learned }: BoardJob,
  summary: object,
): Promise<Buffer> {
  const bundle = new Bundle(needs, reader);
  const { key, name } = facts.workflow;
  const [namespace = "default"] = key.split("/");
  const names = [...new Set([...rabbitsToBlame(facts, learned), ...facts.rabbits])];
  const rabbits = names.slice(0, MOST_RABBITS_OF_A_JOB).flatMap((one) => {
    const rabbit = needs.cache.rabbit(one);
    if (!rabbit) bundle.unread.push(`${one}, which is not in the fleet.`);
    return rabbit ?? [];
  });
  const rest = compressHostlist(names.slice(MOST_RABBITS_OF_A_JOB));
  if (rest) bundle.unread.push(`Its other rabbits, ${rest}. Each has a bundle of its own.`);
  const files = {
    "summary.json": () => summary,
    "events.json": () => bundle.events(eventsOfJob(namespace, name)),
    ...bundle.objects("", objectsOfJob(namespace, name)),
    ...Object.fromEntries(
      [
        ...fileSystemsOf(facts.workflow).map((one) =>
          bundle.objects(`file-systems/${one}/`, objectsOfFileSystem(namespace, one)),
        ),
        ...rabbits.map((rabbit) => bundle.rabbit(`${rabbit.name}/`, rabbit)),
      ].flatMap((some) => Object.entries(some)),
    ),
  };
  return bundle.pack(name, files, rabbits);
}
