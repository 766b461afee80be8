// A support bundle: what a vendor would ask for about a rabbit or a job, as one .tar.gz.
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import pLimit from "p-limit";
import { pack } from "tar-stream";
import { REQUESTS_AT_ONCE, type Selection } from "@/lib/cluster/cluster";
import type { HttpCluster } from "@/lib/cluster/http-cluster";
import { WORKFLOW_LABEL } from "@/lib/cluster/job-parts";
import { isoTime } from "@/lib/common/clock";
import { present } from "@/lib/common/collections";
import { isRefusal } from "@/lib/common/refusal";
import type { Services } from "@/lib/engine/services";
import { timelineOf } from "@/lib/history/timeline";
import type { Entry } from "@/lib/jobs/job-board";
import { rabbitsToBlame } from "@/lib/jobs/stuck";
import { slotsOf } from "@/lib/model/hardware/drives";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isNodeSilent } from "@/lib/model/pods/pods";
import { idOf, inOrder, type Problem, textAsSeen } from "@/lib/model/problems/problem";
import type { Rabbit } from "@/lib/model/rabbits/rabbit";
import { daemonOf } from "@/lib/model/rabbits/software";
import { versionsAmong } from "@/lib/model/rabbits/versions";
import { version } from "@/package.json";
import { type Involved, partsOf, readEvents } from "./events";
import { type Reader, readLog } from "./logs";
import { redactedJson, withoutTokens } from "./redact";
import { readRelease } from "./release";
import { whyUnread } from "./unread";

type Given = Reader & { services: Services; cluster: HttpCluster };
type Listable = Parameters<HttpCluster["listWhole"]>[0];
/** A file by its name. Text is taken as it is, and anything else as JSON. Null leaves the file out. */
type Files = Record<string, () => unknown>;

const HISTORY_FOR = 90 * 86_400_000;
const MOST_ENTRIES = 500;
const MOST_RABBITS_OF_A_JOB = 8;
const JOB_PARTS: Listable[] = [
  "servers",
  "computes",
  "directivebreakdowns",
  "clientmounts",
  "nnfnodestorages",
  "nnfnodeblockstorages",
  "nnfdatamovements",
  "pods",
];

function problemLines(problem: Problem): string[] {
  const { rabbit, began, since, notes, jobs } = problem;
  return [
    `- ${rabbit ? `${rabbit}: ` : ""}${textAsSeen(problem)}. Since ${began ?? since}.`,
    ...(jobs.length > 0 ? [`  Jobs hit: ${jobs.join(", ")}`] : []),
    ...notes.map(({ time, by, text }) => `  ${time} ${by}: ${text}`),
  ];
}

class Bundle {
  readonly unread: string[] = [];

  constructor(private readonly given: Given) {}

  objects(folder: string, selections: [Listable, Selection][]): Files {
    const read = (kind: Listable, selection: Selection) =>
      this.given.cluster.listWhole(kind, selection).catch((error: unknown) => {
        this.unread.push(whyUnread(`${folder}${kind}`, `list ${kind}`, error));
        return null;
      });
    return Object.fromEntries(
      selections.map(([kind, selection]) => [`${folder}objects/${kind}.json`, () => read(kind, selection)]),
    );
  }

  async events(involved: Involved[]) {
    const { events, unread } = await readEvents(this.given.api, involved);
    if (unread) this.unread.push(unread);
    return events;
  }

  logs(folder: string, rabbit: Rabbit): Files {
    if (isNodeSilent(rabbit)) this.unread.push(`${rabbit.name} is down, and its logs are on it.`);
    const pods = isNodeSilent(rabbit) ? [] : (rabbit.pods?.filter(daemonOf) ?? []);
    const wanted = pods.flatMap((pod) =>
      pod.containers.flatMap((container) =>
        (pod.restarts > 0 ? [false, true] : [false]).map((previous) => ({ pod, container, previous })),
      ),
    );
    return Object.fromEntries(
      wanted.map(({ pod, container, previous }) => [
        `${folder}logs/${pod.name}/${container}${previous ? ".previous" : ""}.log`,
        () =>
          readLog(this.given, pod, { container, previous }).then(
            ({ log }) => log,
            (error: unknown) => {
              if (!isRefusal(error)) throw error;
              this.unread.push(error.message);
              return null;
            },
          ),
      ]),
    );
  }

  rabbit(folder: string, rabbit: Rabbit): Files {
    const { history, record, problems, clock } = this.given.services;
    const { name } = rabbit;
    const named = { fieldSelector: `metadata.name=${name}` };
    return {
      ...this.objects(folder, [
        ["storages", named],
        ["nodes", named],
        ["nnfnodes", { namespace: name }],
        ["pods", { fieldSelector: `spec.nodeName=${name}` }],
        ["nnfnodestorages", { namespace: name }],
        ["nnfnodeblockstorages", { namespace: name }],
      ]),
      ...this.logs(folder, rabbit),
      [`${folder}events.json`]: () => this.events(partsOf(rabbit)),
      [`${folder}drives.json`]: () => slotsOf(rabbit),
      [`${folder}outages.json`]: () =>
        timelineOf(history, name, { since: clock.now() - HISTORY_FOR, until: clock.now() }).outages,
      [`${folder}closed-problems.json`]: () =>
        problems.closedIn(
          { since: clock.now() - HISTORY_FOR, until: clock.now() },
          { rabbits: [name], limit: MOST_ENTRIES },
        ),
      [`${folder}record.json`]: async () => (await record.page({ rabbits: [name] }, MOST_ENTRIES)).entries,
    };
  }

  async pack(name: string, files: Files, rabbits: Rabbit[]): Promise<Buffer> {
    const { api, services } = this.given;
    const versions = async () => {
      const { release, unread } = await readRelease(api);
      if (unread) this.unread.push(unread);
      return { release, images: versionsAmong(rabbits), warren: version };
    };
    const contents = await pLimit(REQUESTS_AT_ONCE).map(
      Object.entries({ ...files, "versions.json": versions }),
      async ([file, read]) => ({
        file,
        content: await read(),
      }),
    );
    const open = inOrder([
      ...present([services.problems.get(idOf(name, "job-stuck"))]),
      ...rabbits.flatMap((rabbit) => services.problems.ofRabbit(rabbit.name)),
    ]);
    const readMe = [
      ...(open.length > 0 ? ["Open problems:", ...open.flatMap(problemLines)] : ["No problem is open."]),
      "",
      `Support bundle for ${name} on ${services.clusterName}, made by Warren at ${isoTime(services.clock.now())}.`,
      "Environments, command lines and whatever looked like a token are left out. Read the logs before you send them.",
      "",
      this.unread.length > 0 ? "Left out:" : "Everything could be read.",
      ...new Set(this.unread.sort()),
      "",
    ];
    const archive = pack();
    for (const { file, content } of [{ file: "README.txt", content: readMe.join("\n") }, ...contents]) {
      if (content !== null)
        archive.entry(
          { name: `${name}/${file}` },
          typeof content === "string" ? withoutTokens(content) : redactedJson(content),
        );
    }
    archive.finalize();
    return promisify(gzip)(await buffer(archive));
  }
}

/** `summary` is what Warren's own page says of it. */
export function bundleOfRabbit(given: Given, rabbit: Rabbit, summary: object): Promise<Buffer> {
  const bundle = new Bundle(given);
  return bundle.pack(rabbit.name, { "summary.json": () => summary, ...bundle.rabbit("", rabbit) }, [rabbit]);
}

/** Of a wide job it takes the rabbits that hold it up first. */
export function bundleOfJob(given: Given, { facts, learned }: Entry, summary: object): Promise<Buffer> {
  const bundle = new Bundle(given);
  const { key, name } = facts.workflow;
  const [namespace] = key.split("/");
  const names = [...new Set([...rabbitsToBlame(facts, learned), ...facts.rabbits])];
  const rabbits = present(names.slice(0, MOST_RABBITS_OF_A_JOB).map((one) => given.services.cache.rabbit(one)));
  const rest = compressHostlist(names.slice(MOST_RABBITS_OF_A_JOB));
  if (rest) bundle.unread.push(`Its other rabbits, ${rest}. Each has a bundle of its own.`);
  const files = {
    "summary.json": () => summary,
    "events.json": () => bundle.events([{ kind: "Workflow", namespace, name }]),
    ...bundle.objects("", [
      ["workflows", { namespace, fieldSelector: `metadata.name=${name}` }],
      ...JOB_PARTS.map((kind): [Listable, Selection] => [kind, { labelSelector: `${WORKFLOW_LABEL}=${name}` }]),
    ]),
    ...Object.fromEntries(rabbits.flatMap((rabbit) => Object.entries(bundle.rabbit(`${rabbit.name}/`, rabbit)))),
  };
  return bundle.pack(name, files, rabbits);
}
