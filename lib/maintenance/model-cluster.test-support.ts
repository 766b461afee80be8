// The cluster of the race model: rabbits, Flux and a Lease, on a clock of its own, with a judge of every write.
import { present } from "@/lib/common/collections";
import {
  indexOf,
  node,
  NOW,
  OFF,
  rabbitIn,
  readyFor,
  servers,
  storage,
  workflow,
} from "@/lib/rabbits/builders.test-support";
import type { Rabbit } from "@/lib/rabbits/rabbit";
import type { Request } from "./actions";
import { type Write, writeFor } from "./changes";
import { parseLimit } from "./limits";
import { applyWrite, changeNode } from "./requests.test-support";

export type View = Map<string, Rabbit>;

export const NAMES = ["r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7"];
export const LIMITS = present([parseLimit("40%", "fleet"), parseLimit("2,rack", "labels")]);

/** The same limits worked out by hand, so that the judge shares no code with what it judges. */
const GROUPS = [
  { names: NAMES, most: 3 },
  { names: NAMES.slice(0, 4), most: 2 },
  { names: NAMES.slice(4), most: 2 },
];
const groupsOf = (name: string) => GROUPS.filter(({ names }) => names.includes(name));
const FLUX_POLLS_EVERY = 5000;

export function seenIn(view: View, name: string): Rabbit {
  const rabbit = view.get(name);
  if (!rabbit) throw new Error(`${name} is not in the model`);
  return rabbit;
}

function isHeld(view: View, name: string): boolean {
  const { storage, node, taints } = seenIn(view, name);
  return storage.disabled || node?.cordoned === true || taints.some(({ key }) => key === "cray.nnf.node.drain");
}
const isOut = (view: View, name: string) => isHeld(view, name) || seenIn(view, name).storage.status !== "Ready";
const evicts = ({ taints }: Rabbit) => taints.some(({ effect }) => effect === "NoExecute");

export class ModelCluster {
  now = NOW;
  leaseHeld = false;
  /** Replaced at each change, so that a copy of it is a consistent read. */
  view: View = new Map();
  readonly violations = new Set<string>();
  readonly #index = indexOf();
  #flux = { at: NOW, view: this.view };

  constructor() {
    for (const [at, key] of NAMES.entries()) {
      this.#index.put("storages", storage({ key }));
      this.#index.put("nodes", node({ key, labels: { rack: at < 4 ? "a" : "b" } }));
      this.#publish(key);
    }
    this.#flux.view = this.view;
  }

  pass(milliseconds: number): void {
    this.now += milliseconds;
    if (this.now - this.#flux.at >= FLUX_POLLS_EVERY) this.#flux = { at: this.now, view: this.view };
  }

  placeJob(name: string): void {
    if (seenIn(this.#flux.view, name).storage.status !== "Ready") return;
    this.#index.put("workflows", workflow(name));
    this.#index.put("servers", servers("workflow", name, { [name]: 1 }));
    this.#publish(name);
  }

  endJob(name: string): void {
    this.#index.remove("workflows", `default/${name}`);
    this.#publish(name);
  }

  setPower(name: string, on: boolean): void {
    changeNode(this.#index, name, on ? readyFor(0) : OFF);
    this.#publish(name);
  }

  putBack(name: string): void {
    for (const kind of ["undrain", "clear-drain-note", "uncordon", "enable"] as const) {
      const author = { by: "admin", reason: "", now: new Date(this.now) };
      applyWrite(this.#index, name, writeFor({ kind }, rabbitIn(this.#index, name), author));
    }
    this.#publish(name);
  }

  /**
   * False for a conflict. `atStart` is the cluster as it truly was when the writer began to count:
   * a node that fails after that cannot be held against the writer, but another Warren's write can.
   */
  patch(read: Rabbit, write: Write, request: Request, atStart: View): boolean {
    const { name } = read;
    const before = this.view;
    const versionOf = (rabbit: Rabbit) => (write.on === "storages" ? rabbit.storage : rabbit.node)?.resourceVersion;
    if (versionOf(read) !== versionOf(seenIn(before, name))) return false;
    applyWrite(this.#index, name, write);
    this.#publish(name);

    const after = seenIn(this.view, name);
    if (evicts(after) && !evicts(seenIn(before, name)) && after.jobs?.length && !request.force) {
      this.violations.add("NoExecute under a job");
    }
    if (isHeld(before, name) || isHeld(atStart, name) || !isHeld(this.view, name)) return true;
    for (const { names, most } of groupsOf(name)) {
      const held = names.filter((other) => isHeld(this.view, other));
      const out = names.filter((other) => held.includes(other) || (isOut(this.view, other) && isOut(atStart, other)));
      if (!isOut(atStart, name) && out.length > most) this.violations.add("past a limit");
      if (request.source === "rule" && held.length > most) this.violations.add("a rule past a limit");
    }
    return true;
  }

  /** Whether a limit is a fair reason for this request to wait. */
  isFullFor(name: string, { source }: Request): boolean {
    const down = isOut(this.view, name);
    if (isHeld(this.view, name) || (down && source !== "rule")) return false;
    const counts = down ? isHeld : isOut;
    return groupsOf(name).some(({ names, most }) => names.filter((other) => counts(this.view, other)).length >= most);
  }

  #publish(name: string): void {
    this.view = new Map(this.view).set(name, rabbitIn(this.#index, name));
  }
}
