// What lies between one Warren process and the simulated API server, with every way in which that goes wrong.
import {
  type Cluster,
  type LeaseState,
  READ_DEADLINE,
  WATCH_DEADLINE,
  WATCH_SECONDS,
  WRITE_DEADLINE,
} from "@/lib/cluster/cluster";
import { ApiError } from "@/lib/cluster/errors";
import type { Clock } from "@/lib/common/clock";
import type { Kind } from "@/lib/model/objects/objects";
import type { Author } from "../people/acts";
import type { Holdups } from "../checks/holdups";
import type { Json } from "./objects";
import { NNF_NAMESPACE } from "./pods";
import type { Dice, Time } from "./time";
import type { World } from "./world";

/** The network faults of one Warren. Each is in force until `Mishaps` resets it. */
export class Faults {
  /** The share of requests that fail, before or after they take effect. */
  failing = 0;
  /** The share of requests that take seconds. */
  slow = 0;
  slowPods = false;
  slowWrites = false;
  /** Each patch fails at once for its sender, and is applied seconds later. */
  lateWrites = false;
  down = false;
  tooManyRequests = false;
  /** Every read of this rabbit's own objects fails. */
  brokenRabbit: string | null = null;
  /** An admission webhook refuses every patch that removes the `warren.nnf/waiting` taint. */
  refusesUnmarking = false;
  /** By kind: how many milliseconds late a watch delivers its events. */
  watchLag: Partial<Record<Kind, number>> = {};
  /** For each open watch, a function that breaks it: at once with an error, or silently. */
  readonly cut = new Set<(silently: boolean) => void>();
}

/** The checks' hooks into one write of Warren's. */
export interface Witness {
  author?: Author;
  /** Wraps the moment at which the API server applies the write. */
  applying(apply: () => Json): Json;
  /** Warren will never get the reply. */
  unanswered(): void;
}

export interface Wires {
  time: Time;
  dice: Dice;
  world: World;
  faults: Faults;
  holdups: Holdups;
  /** The Warren process's clock. Its timers die with the process, while a request in flight, on `time`, does not. */
  clock: Clock;
  lease: LeaseState;
  mayWrite(person: string): boolean;
  /** Called when a write is sent. */
  onWrite(rabbit: string, patch: Json): Witness;
  onRequest(what: string): void;
  onRetryAfter(what: string): void;
  mayRefuse(rabbit: string): boolean;
}

/** Added to the holdup of a failed request: the time that Warren may sensibly wait before it tries again. */
const RETRY_PAUSE = 700;

export const RETRY_AFTER = 30_000;

const broken = () => new Error("the connection failed");
const budgetRefusal = () =>
  new ApiError(429, {
    message: "the eviction would break a disruption budget",
    details: { causes: [{ reason: "DisruptionBudget", message: "the budget is spent" }] },
  });

/**
 * When a request fails by chance: "before" it is served, "after" it is served, by a "hang-up" while it travels on, or
 * in "silence", where it is served and the reply never comes.
 */
const FAILURES = ["before", "before", "after", "hang-up", "silence"] as const;

export function connect(wires: Wires): Cluster {
  const { time, dice, world, faults, holdups, clock, lease } = wires;
  const { store } = world;
  const watching = new Set<Kind>();
  /** The pods that this process has evicted. An eviction that it repeats after a lost reply counts as one write. */
  const evicted = new Set<string>();

  /** `takes` is extra time for the reply, and `fails` means that the request is about the rabbit whose reads fail. */
  type How = { reads?: Kind; write?: boolean; witness?: Witness; takes?: number; fails?: boolean };

  function request<Reply>(what: string, serve: () => Reply, { reads, write, witness, takes = 0, fails }: How = {}) {
    wires.onRequest(what);
    function holdUp(lasts: number) {
      holdups.add(reads && !what.startsWith("watch") ? "read" : "other", lasts);
      // While a kind has no open watch, a delayed list or watch request also keeps the cache from catching up.
      if (reads && !watching.has(reads) && !what.startsWith("get")) holdups.add("watch", lasts);
    }
    function delay(more = 0) {
      const slow = dice.chance(faults.slow);
      const lasts = more + (slow ? dice.between(500, 3200) : dice.between(1, 15));
      if (slow || more > 0) holdUp(lasts);
      return lasts;
    }
    return new Promise<Reply>((resolve, reject) => {
      const answerWith = (error: unknown, after = delay()) => void clock.after(after, () => reject(error));
      function fail(error: unknown, after = delay()) {
        holdUp(after + RETRY_PAUSE);
        witness?.unanswered();
        answerWith(error, after);
      }
      if (faults.down) return fail(broken());
      if (faults.tooManyRequests) {
        wires.onRetryAfter(what);
        return fail(new ApiError(429, { message: "too many requests" }, RETRY_AFTER));
      }
      if (fails) return fail(new ApiError(500, { message: `${faults.brokenRabbit} cannot be read` }));
      const late = witness && faults.lateWrites;
      const chanceFault = () => (dice.chance(faults.failing) ? dice.pick(FAILURES) : undefined);
      const fault = late ? "hang-up" : chanceFault();
      if (fault === "before") return fail(new ApiError(503, { message: "the server is unwell" }));
      // After these two the request still reaches the server, although Warren sees it fail.
      if (fault === "hang-up") fail(broken(), 1);
      if (fault === "silence")
        fail(new Error("the API server did not answer in time"), write ? WRITE_DEADLINE : READ_DEADLINE);

      function arrive() {
        try {
          const reply = serve();
          if (fault === "after") fail(new ApiError(500, { message: "etcd timed out" }));
          else if (!fault) clock.after(delay(takes), () => resolve(reply));
        } catch (error) {
          if (!(error instanceof ApiError)) throw error;
          if (fault === "after") fail(broken());
          if (fault) return;
          // A 410 is an injected fault, and so earns a holdup. Other refusals, such as a 409, are ordinary answers.
          if (error.code === 410) fail(error);
          else answerWith(error);
        }
      }
      const slowWrite = write && faults.slowWrites ? 3000 : 0;
      time.after(fault === "hang-up" ? dice.between(late ? 4000 : 1, 7000) : delay(slowWrite), arrive);
    });
  }

  async function* watchFrom(kind: Kind, version: number) {
    const log = store.log[kind];
    let next = log.findIndex((event) => Number(event.version) > version);
    if (next === -1) next = log.length;
    let end: "timeout" | Error | undefined;
    let silent = false;
    let breaksAt = Infinity;
    let wake = () => {};
    const finish = (how: typeof end) => {
      end ??= how;
      wake();
    };
    const cut = (silently: boolean) => {
      silent ||= silently;
      breaksAt = Math.min(breaksAt, time.now + (silently ? dice.between(4000, WATCH_DEADLINE) : 0));
      clock.after(breaksAt - time.now, () => finish(broken()));
      listener();
    };
    // A watch times out only while requests can fail. At other times renewing it would prove nothing, and cost time.
    const timeOut = () => {
      if (!silent) finish("timeout");
    };
    const cancelEnd = faults.failing > 0 ? clock.after(WATCH_SECONDS * 1000, timeOut) : undefined;
    let isWakeScheduled = false;
    const listener = () => {
      const event = log[next];
      if (event && silent) holdups.add("watch", breaksAt - time.now, event.at);
      if (isWakeScheduled || silent || !event) return;
      isWakeScheduled = true;
      const lag = faults.watchLag[kind] ?? 0;
      if (lag > 0) holdups.add("watch", event.at + lag + 2 - time.now, event.at);
      clock.after(event.at + lag + 2 - time.now, () => {
        isWakeScheduled = false;
        wake();
      });
    };
    watching.add(kind);
    faults.cut.add(cut);
    store.listeners[kind].add(listener);
    try {
      while (!end) {
        listener();
        await new Promise<void>((resolve) => (wake = resolve));
        for (
          let event = log[next];
          event && !end && !silent && event.at + (faults.watchLag[kind] ?? 0) < time.now;
          event = log[++next]
        )
          yield event;
      }
      if (end !== "timeout") throw end;
    } finally {
      cancelEnd?.();
      watching.delete(kind);
      faults.cut.delete(cut);
      store.listeners[kind].delete(listener);
    }
  }

  return {
    list(kind, { fieldSelector = "", labelSelector = "" } = {}) {
      const [, node] = /^spec\.nodeName=(.*)/.exec(fieldSelector) ?? [];
      // Label selectors are not parsed. The only one of Warren's that matches a pod here selects the pods that are not
      // NNF's.
      const selects = (pod: Json) =>
        kind !== "pods" || (node ? pod.node === node : !labelSelector || pod.namespace !== NNF_NAMESPACE);
      const serve = () => ({ objects: store.slim(kind).filter(selects) as Json, version: String(store.version) });
      const takes = kind === "pods" && faults.slowPods ? 8000 : 0;
      return request(`list ${kind}`, serve, { reads: kind, takes, fails: node === faults.brokenRabbit });
    },
    get: (kind, key) =>
      request(`get ${kind} ${key}`, () => store.slim(kind, key) as Json, {
        reads: kind,
        fails: key === faults.brokenRabbit,
      }),
    watch: (kind, version) =>
      request(
        `watch ${kind}`,
        () => {
          if (dice.chance(faults.failing / 2)) throw new ApiError(410, { message: "that version is too old" });
          return watchFrom(kind, Number(version)) as Json;
        },
        { reads: kind },
      ),
    patch(kind, name, patch: Json) {
      const witness = wires.onWrite(name, patch);
      const isMark = ({ key }: Json) => key === "warren.nnf/waiting";
      function serve() {
        const unmarks = patch.spec?.taints && world.taints(name).some(isMark) && !patch.spec.taints.some(isMark);
        if (unmarks && faults.refusesUnmarking && wires.mayRefuse(name))
          throw new ApiError(403, { message: "a webhook denied the request" });
        return witness.applying(() => world.patch(kind, name, patch, witness.author));
      }
      return request(`patch ${kind} ${name}`, serve, { write: true, witness });
    },
    removePod(how, { namespace, name, uid }) {
      const key = `${namespace}/${name}`;
      const rabbit = [...store.log.pods].map((event: Json) => event.object).find((pod) => pod.key === key).node;
      const witness = wires.onWrite(rabbit, { pod: key });
      function serve() {
        const { metadata } = store.raw("pods", key) ?? {};
        if (metadata?.uid !== uid) throw new ApiError(404, { message: "not found" });
        if (how === "delete-pod") return witness.applying(() => world.change(rabbit, () => store.remove("pods", key)));
        // The API server grants the eviction of a pod that is terminating already, whatever its disruption budget says.
        if (metadata.deletionTimestamp) return evicted.has(key) ? undefined : witness.applying(() => undefined);
        if (world.budgetsSpent.has(rabbit)) throw budgetRefusal();
        evicted.add(key);
        return witness.applying(() => world.change(rabbit, () => world.pods.terminate(key)));
      }
      return request(`${how} ${key}`, serve, { write: true, witness });
    },
    readLease: () => request("read the Lease", () => ({ ...lease })),
    saveLease: (_, __, wanted) =>
      request(
        "save the Lease",
        () => {
          if (wanted.version !== lease.version) throw new ApiError(409, { message: "a conflict" });
          return Object.assign(lease, wanted, { version: String(++store.version) }).version;
        },
        { write: true },
      ),
    isAllowed: (subject) => request("review", () => !subject || wires.mayWrite(subject.name)),
    accountUid: () => Promise.reject(new Error("Nobody in the simulation is a service account.")),
    postNodeEvent: async () => {},
  };
}
