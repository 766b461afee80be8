// The real observer, history, record and log reader, on a rabbit whose managedFields are kept as the API server keeps them.
import { isoTime, systemClock } from "@/lib/common/clock";
import { History } from "@/lib/record/history/history";
import { listOutages } from "@/lib/record/history/outage-list";
import { reportOn } from "@/lib/record/history/report";
import type { Stoppage } from "@/lib/store/problem-store";
import type { NodeObject, Writer } from "@/lib/model/objects/objects";
import { signedAnnotations, rewordingAnnotations, toSecond } from "@/lib/model/outages/reason-annotations";
import { DRAIN_TAINTS } from "@/lib/model/pods/taints";
import { context, indexOf, nnfStatus, node, NOW, rabbitIn, storage } from "@/lib/model/rabbits/builders.test-support";
import { statesOf } from "@/lib/model/rabbits/condition";
import { toRow } from "@/lib/model/rabbits/views";
import type { Write } from "@/lib/model/objects/writes";
import { Database } from "@/lib/store/database";
import type { AuditFilter } from "@/lib/record/audit/conditions";
import { KubeLog } from "@/lib/record/audit/kube-log/kube-log";
import { logLine } from "@/lib/record/audit/kube-log/log-lines.test-support";
import { Observer } from "./observer";
import { AuditRecord } from "@/lib/record/audit/record";

const NAME = "rabbit1";
export const PYTHON = "OpenAPI-Generator";

type Annotations = Record<string, string | null>;

type Options = {
  /** Warren reads the API server's audit log. */
  logged?: boolean;
  jobs?: string[];
  started?: boolean;
  /** One to empty and use again, as making its tables takes longer than a test's acts do. */
  database?: Database;
};

export class Site {
  now = NOW;
  readonly clock = { ...systemClock, now: () => this.now };
  readonly database;
  readonly record;
  readonly index;
  /** Whether NNF's controller carries changes over to the status. */
  statusFollows = true;
  history;
  #observer: Observer | null = null;
  #log: KubeLog | null = null;
  readonly #lines = [logLine("admin", 1, undefined, { verb: "get" })];
  #storage = storage();
  #node = node();
  #version = 1;

  constructor(private readonly options: Options = {}) {
    this.database = options.database ?? new Database(null);
    for (const table of ["audit", "shelves", "causes", "reasons", "gaps", "stays"])
      this.database.run(`DELETE FROM ${table}`);
    this.record = new AuditRecord(this.database, this.clock);
    this.history = new History(this.database, this.clock);
    this.index = indexOf({ jobs: options.jobs });
    if (options.started !== false) this.start();
    this.wait(1);
  }

  time = () => toSecond(new Date(this.now));
  rabbit = () => rabbitIn(this.index);
  causes = () => this.history.openCauses(NAME);
  row = () => toRow(this.rabbit(), { ...context(), causes: this.causes() });
  entries = async (filter: AuditFilter = {}) => (await this.record.page(filter, 100)).entries.reverse();
  outages = () => listOutages(this.history, [NAME], { since: NOW, until: this.now + 1 });
  report = (stoppages: Stoppage[] = []) => reportOn(this.history, { since: NOW, until: this.now }, stoppages);

  /** With a heartbeat at least once a minute, as a longer silence is a gap. */
  wait(seconds: number): void {
    const until = this.now + seconds * 1000;
    while (this.now < until) {
      this.now = this.#observer ? Math.min(until, this.now + 60_000) : until;
      if (this.#observer) this.history.watch();
    }
    this.#log?.nameEntries();
  }

  stop(): void {
    this.#observer?.markWatchedUntil(this.now);
    this.#observer = this.#log = null;
    this.wait(1);
  }

  start(): void {
    const { database, record, clock } = this;
    record.removeAllListeners();
    const history = (this.history = new History(database, clock));
    const observer = new Observer({ database, record, history, clock, cachedRabbit: this.rabbit });
    this.#observer = observer;
    this.#log = this.options.logged ? new KubeLog({ database, record, observer, clock }, []) : null;
    for (const line of this.#lines) this.#log?.read(line);
    this.#show("list");
    history.watch();
    this.#log?.nameEntries();
  }

  rotateLog(): void {
    this.#lines.length = 0;
  }

  patch(user: string, manager: string, annotations: Annotations, disabled?: boolean): void {
    const was = this.#storage;
    const writer = { manager, time: this.time() };
    const moved = (last: Writer | null = null) => (last?.manager === manager ? writer : last);
    const kept = Object.entries({ ...was.annotations, ...annotations }).flatMap(([key, text]) =>
      text === null ? [] : [[key, text] as const],
    );
    this.#storage = {
      ...was,
      resourceVersion: String(++this.#version),
      disabled: disabled ?? was.disabled,
      stateWriter: (disabled ?? was.disabled) === was.disabled ? moved(was.stateWriter) : writer,
      annotations: Object.fromEntries(kept),
      annotationWriters: Object.fromEntries(
        kept.map(([key, text]) => [key, text === was.annotations[key] ? moved(was.annotationWriters[key]) : writer]),
      ),
    };
    const spec = disabled === undefined ? {} : { state: disabled ? "Disabled" : "Enabled" };
    this.#written(user, manager, "storages", { metadata: { annotations }, spec });
  }

  patchNode(user: string, manager: string, fields: Partial<NodeObject>): void {
    const writer = { [fields.taints ? "taintsWriter" : "cordonWriter"]: { manager, time: this.time() } };
    this.#node = { ...this.#node, ...fields, ...writer, resourceVersion: String(++this.#version) };
    this.#written(user, manager, "nodes", { spec: { taints: fields.taints, unschedulable: fields.cordoned } });
  }

  kubectl(user: string, state: "disable" | "enable", reason?: string): void {
    this.patch(user, "kubectl-patch", reason ? { disable_reason: reason } : {}, state === "disable");
  }

  annotate(user: string, reason: string, kind = "disable"): void {
    this.patch(user, "kubectl-annotate", { [`${kind}_reason`]: reason });
  }

  nnfDisable(user: string, reason: string): void {
    this.patch(user, PYTHON, { disable_reason: reason, disable_date: this.time().slice(0, 19) }, true);
  }

  fluxDisable(reason: string): void {
    const date = this.time().slice(0, 19).replace("T", " ");
    this.patch("flux", PYTHON, { disable_reason: reason, disable_date: date }, true);
  }

  setPower(on: boolean): void {
    const others = this.#node.taints.filter(({ key }) => key !== "node.kubernetes.io/unreachable");
    this.patchNode("system:node-controller", "kube-controller-manager", {
      taints: on ? others : [...others, { key: "node.kubernetes.io/unreachable", effect: "NoExecute" }],
      conditions: [{ type: "Ready", status: on ? "True" : "Unknown", since: this.time() }],
    });
  }

  /** Sets the status outright, which then stays. */
  setStatus(status: string): void {
    this.statusFollows = false;
    this.#storage = { ...this.#storage, status, resourceVersion: String(++this.#version) };
    this.#show("watch");
  }

  warren(by: string, action: "disable" | "enable" | "reword" | "drain" | "cordon", reason = "a test"): void {
    const now = new Date(this.now);
    const send = (write: Exclude<Write, { on: "pods" }>) => {
      const version = (write.on === "nodes" ? this.#node : this.#storage).resourceVersion;
      this.#observer?.expect(NAME, { write, version, author: { by, reason, byRule: by === "rule", entry: null } });
      if (write.on === "storages")
        this.patch("warren", "warren", write.annotations, write.state && write.state === "Disabled");
      else this.patchNode("warren", "warren", "taints" in write ? { taints: write.taints } : { cordoned: true });
    };
    const cleared = { disable_reason: null, disable_date: null, "warren.nnf/disabled-by": null };
    const noted = (kind: "disable" | "drain") => signedAnnotations(kind, { by, reason }, now);
    if (action === "disable") send({ on: "storages", state: "Disabled", annotations: noted("disable") });
    if (action === "enable") send({ on: "storages", state: "Enabled", annotations: cleared });
    if (action === "reword")
      send({ on: "storages", annotations: rewordingAnnotations(this.rabbit(), "disable", { by, reason, now }) });
    if (action === "cordon") send({ on: "nodes", unschedulable: true });
    if (action !== "drain") return;
    send({ on: "storages", annotations: noted("drain") });
    send({ on: "nodes", taints: DRAIN_TAINTS.map((taint) => ({ ...taint, timeAdded: this.time() })) });
  }

  /** Warren stores that it is about to make this write for alice, and stops before it has an answer. */
  stopWithUnanswered(write: Exclude<Write, { on: "pods" }>): void {
    const version = (write.on === "nodes" ? this.#node : this.#storage).resourceVersion;
    this.#observer?.expect(NAME, {
      write,
      version,
      author: { by: "alice", reason: "fan", byRule: false, entry: null },
    });
    this.stop();
  }

  #written(user: string, manager: string, resource: string, body: object): void {
    const line = logLine(user, 0, body, {
      requestURI: `/${resource}/${NAME}?fieldManager=${manager}`,
      objectRef: { resource, name: NAME },
      requestReceivedTimestamp: isoTime(this.now),
      stageTimestamp: isoTime(this.now),
    });
    this.#lines.push(line);
    this.#log?.read(line);
    const status = nnfStatus(this.#storage.disabled, this.#node);
    if (this.statusFollows && status !== this.#storage.status)
      this.#storage = { ...this.#storage, status, resourceVersion: String(++this.#version) };
    this.#show("watch");
  }

  #show(via: "watch" | "list"): void {
    this.index.put("storages", this.#storage);
    this.index.put("nodes", this.#node);
    this.#observer?.observe(this.index, NAME, via);
    const rabbit = this.rabbit();
    this.database.transaction(() =>
      this.#observer?.seeStates({ of: "states", rabbit, states: statesOf(rabbit, context()), late: via === "list" }),
    );
  }
}
