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
import type { Json } from "./objects";
import type { Dice, Time } from "./time";
import type { World } from "./world";

/** Each holds until the director changes it. */
export class Faults {
  /** The share of requests that fail, before or after they take effect. */
  failing = 0;
  /** The share of requests that take seconds. */
  slow = 0;
  slowPods = false;
  slowWrites = false;
  down = false;
  tooManyRequests = false;
  /** Every read of this rabbit's own objects fails. */
  brokenRabbit: string | null = null;
  refusesUnmarking = false;
  watchLag: Partial<Record<Kind, number>> = {};
  /** Watches that break, by error or by going silent. */
  readonly cut = new Set<(silently: boolean) => void>();
}

export interface Wires {
  time: Time;
  dice: Dice;
  world: World;
  faults: Faults;
  /** The process's own: its timers die with it. What it has sent does not. */
  clock: Clock;
  lease: LeaseState;
  mayWrite(person: string): boolean;
  /** Told when a write is sent. It returns what to tell once that is applied. */
  onWrite(rabbit: string, patch: Json): (apply: () => Json) => Json;
  onRequest(what: string): void;
  onRetryAfter(what: string): void;
}

const broken = () => new Error("the connection failed");

export function connect(wires: Wires): Cluster {
  const { time, dice, world, faults, clock, lease } = wires;
  const { store } = world;
  const delay = () => (dice.chance(faults.slow) ? dice.between(500, 3200) : dice.between(1, 15));

  function request<Reply>(what: string, serve: () => Reply, { write = false, takes = 0, fails = false } = {}) {
    wires.onRequest(what);
    return new Promise<Reply>((resolve, reject) => {
      const fail = (error: unknown, after = delay()) => void clock.after(after, () => reject(error));
      if (faults.down) return fail(broken());
      if (faults.tooManyRequests)
        return (wires.onRetryAfter(what), fail(new ApiError(429, { message: "too many requests" }, 30_000)));
      if (fails) return fail(new ApiError(500, { message: `${faults.brokenRabbit} cannot be read` }));
      const fault = dice.chance(faults.failing) ? dice.pick(["before", "before", "after", "hang-up", "silence"]) : null;
      if (fault === "before") return fail(new ApiError(503, { message: "the server is unwell" }));
      // The request travels on after its sender has given up on it.
      if (fault === "hang-up") fail(broken(), 1);
      if (fault === "silence")
        fail(new Error("the API server did not answer in time"), write ? WRITE_DEADLINE : READ_DEADLINE);
      time.after(
        fault === "hang-up" ? dice.between(1, 7000) : delay() + (write && faults.slowWrites ? 3000 : 0),
        () => {
          try {
            const reply = serve();
            if (fault === "after") fail(new ApiError(500, { message: "etcd timed out" }));
            else if (!fault) clock.after(takes + delay(), () => resolve(reply));
          } catch (error) {
            if (!(error instanceof ApiError)) throw error;
            if (!fault) fail(error);
            else if (fault === "after") fail(broken());
          }
        },
      );
    });
  }

  async function* watchFrom(kind: Kind, version: number) {
    const log = store.log[kind];
    let next = log.findIndex((event) => Number(event.version) > version);
    if (next === -1) next = log.length;
    let end: "timeout" | Error | undefined;
    let silent = false;
    let wake = () => {};
    const finish = (how: typeof end) => ((end ??= how), wake());
    const cut = (silently: boolean) => {
      silent ||= silently;
      clock.after(silently ? dice.between(4000, WATCH_DEADLINE) : 0, () => finish(broken()));
    };
    // Renewing a watch is dull unless it can fail.
    const cancelEnd =
      faults.failing > 0 ? clock.after(WATCH_SECONDS * 1000, () => silent || finish("timeout")) : undefined;
    let timer = false;
    const listener = () => {
      const event = log[next];
      if (timer || silent || !event) return;
      timer = true;
      clock.after(event.at + (faults.watchLag[kind] ?? 0) + 2 - time.now, () => ((timer = false), wake()));
    };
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
      faults.cut.delete(cut);
      store.listeners[kind].delete(listener);
    }
  }

  return {
    list(kind, { fieldSelector = "", labelSelector = "" } = {}) {
      const [, node] = /^spec\.nodeName=(.*)/.exec(fieldSelector) ?? [];
      // Every pod here is a node manager, which the selectors on labels leave out.
      const selects = (pod: Json) => kind !== "pods" || (node ? pod.node === node : !labelSelector);
      const serve = () => ({ objects: store.slim(kind).filter(selects) as Json, version: String(store.version) });
      const takes = kind === "pods" && faults.slowPods ? 8000 : 0;
      return request(`list ${kind}`, serve, { takes, fails: node === faults.brokenRabbit });
    },
    get: (kind, key) =>
      request(`get ${kind} ${key}`, () => store.slim(kind, key) as Json, { fails: key === faults.brokenRabbit }),
    watch: (kind, version) =>
      request(`watch ${kind}`, () => {
        if (dice.chance(faults.failing / 2)) throw new ApiError(410, { message: "that version is too old" });
        return watchFrom(kind, Number(version)) as Json;
      }),
    patch(kind, name, patch: Json) {
      const whenApplied = wires.onWrite(name, patch);
      const isMark = ({ key }: Json) => key === "warren.nnf/waiting";
      function serve() {
        const unmarks = patch.spec?.taints && world.taints(name).some(isMark) && !patch.spec.taints.some(isMark);
        if (unmarks && faults.refusesUnmarking) throw new ApiError(403, { message: "a webhook denied the request" });
        return whenApplied(() => world.patch(kind, name, patch, "warren"));
      }
      return request(`patch ${kind} ${name}`, serve, { write: true });
    },
    removePod(_, { namespace, name, uid }) {
      const key = `${namespace}/${name}`;
      const rabbit = [...store.log.pods].map((event: Json) => event.object).find((pod) => pod.key === key).node;
      const whenApplied = wires.onWrite(rabbit, { pod: name });
      function serve() {
        if (store.raw("pods", key)?.metadata.uid !== uid) throw new ApiError(404, { message: "not found" });
        whenApplied(() => world.change(rabbit, () => store.remove("pods", key)));
      }
      return request(`delete ${key}`, serve, { write: true });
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
    postNodeEvent: async () => {},
  };
}
