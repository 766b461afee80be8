// Every write that Warren can make to a rabbit. Each is a single API request, and whether it was applied can be seen
// from the rabbit afterwards, which is how a write whose reply was lost is resolved. Steps store the kinds' names.
import type * as z from "zod";
import { present } from "@/lib/common/collections";
import {
  hasReasonAnnotations,
  REASON_KEYS,
  signedAnnotations,
  type ReasonKind,
  rewordingAnnotations,
  type Stamp,
  toSecond,
  writerText,
} from "@/lib/model/outages/reason-annotations";
import type { PodObject, Taint } from "@/lib/model/objects/objects";
import type { Write } from "@/lib/model/objects/writes";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import {
  CSI_DRAIN_TAINTS,
  DRAIN_TAINTS,
  hasTaint,
  STOP_JOBS_TAINT,
  taintText,
  WAITING_TAINT,
} from "@/lib/model/pods/taints";
import type { podChangeSchema } from "./action-schemas";

type Rabbit = RabbitWith<never>;

/** Who makes a write, and why. With `ownOnly` it may reword only the reason annotations of its own operation. */
export type Author = { by: string; reason: string; operation: string; ownOnly?: boolean; rewordedBy?: string };
type Authoring = Author & { now: Date };

type Definition = {
  on: "storages" | "nodes";
  /** How a preview and the audit record describe the write. */
  words: string;
  write(rabbit: Rabbit, author: Authoring): Write;
  /** Whether the rabbit shows the write's effect. */
  isMade(rabbit: Rabbit, author: Author): boolean;
  /** The kubectl commands that make the same change. `names` is a space-separated list of rabbits. */
  commands(names: string): string[];
};

const STORAGES = "-n default storages.dataworkflowservices.github.io";
/** What `nnf rabbit` writes where there is no reason. */
const NO_REASON = "none";

const withoutAnnotations = (kind: ReasonKind) =>
  Object.fromEntries(Object.values(REASON_KEYS[kind]).map((key) => [key, null]));
const stateCommand = (names: string, state: string) =>
  `kubectl patch ${STORAGES} ${names} --type=merge -p '{"spec":{"state":"${state}"}}'`;
const annotateCommand = (names: string, kind: ReasonKind) =>
  `kubectl annotate --overwrite ${STORAGES} ${names} ${kind}_reason="$REASON" ${kind}_date="$(date +%FT%T)"`;
const clearCommand = (names: string, kind: ReasonKind) =>
  `kubectl annotate ${STORAGES} ${names} ${Object.values(REASON_KEYS[kind]).join("- ")}-`;

/** Whether the stamp that Warren puts beside a reason names this person and, if it names one, this operation. */
const isSignedBy = ({ by, operation }: Author, stamp: Stamp | null | undefined) =>
  stamp?.by === by && (stamp.operation ?? operation) === operation;

/** `restoring` is for the disable with which a restore keeps the rabbit from Flux until NNF's pods are ready. */
function disabling(words: string, restoring: boolean): Definition {
  return {
    on: "storages",
    words,
    write({ disabled, storage, reasonAnnotations: { drain } }, { by, reason, operation, now }) {
      // A patch that leaves `spec.state` as it is does not become its field manager. So the stamp says whose disable it
      // was written over, and stays valid for as long as that manager does.
      const over = disabled ? writerText(storage.stateWriter) : undefined;
      // A restore's disable continues the outage that the drain began, so it takes over the drain's reason.
      const fields = restoring
        ? { by, operation, reason: (drain?.current && drain.reason) || NO_REASON, restoring }
        : { by, operation, reason, over };
      return { on: "storages", state: "Disabled", annotations: signedAnnotations("disable", fields, now) };
    },
    isMade: ({ disabled, reasonAnnotations }, author) =>
      disabled && isSignedBy(author, reasonAnnotations.disable?.stamp),
    commands: (names) => [stateCommand(names, "Disabled"), annotateCommand(names, "disable")],
  };
}

/** Which of "disable" and "drain" apply to the rabbit now. */
export const kindsInForce = ({ disabled, drained }: Rabbit) =>
  present<ReasonKind>([disabled && "disable", drained && "drain"]);

/** Whether the annotation for that kind has exactly this reason. */
export const hasReason = ({ storage }: Rabbit, kind: ReasonKind, reason: string | null | undefined) =>
  storage.annotations[REASON_KEYS[kind].reason] === (reason ?? null);

/** Which of the rabbit's reasons a `set-reason` by this author changes. */
const kindsToReword = (author: Author, rabbit: Rabbit) =>
  kindsInForce(rabbit).filter((kind) => !author.ownOnly || isSignedBy(author, rabbit.reasonAnnotations[kind]?.stamp));

function tainting(words: string, added: Taint[]): Definition {
  return {
    on: "nodes",
    words,
    write({ taints, reasonAnnotations }, { by, now }) {
      // A drain writes its reason annotations to the Storage first, and then taints the Node. The first taint gets the
      // annotations' time as its `timeAdded`, and that match later shows that the reason belongs to this drain.
      const stamp = reasonAnnotations.drain?.current === false ? reasonAnnotations.drain.stamp : null;
      const timeAdded = stamp?.by === by && added.includes(STOP_JOBS_TAINT) ? stamp.time : toSecond(now);
      const missing = added.filter((taint) => !hasTaint(taints, taint));
      return { on: "nodes", taints: [...taints, ...missing.map((taint) => ({ ...taint, timeAdded }))] };
    },
    isMade: ({ taints }) => added.every((taint) => hasTaint(taints, taint)),
    commands: (names) => [`kubectl taint --overwrite nodes ${names} ${added.map(taintText).join(" ")}`],
  };
}

function untainting(words: string, key: string, removes: (taint: Taint) => boolean): Definition {
  return {
    on: "nodes",
    words,
    write: ({ taints }) => ({ on: "nodes", taints: taints.filter((taint) => !removes(taint)) }),
    isMade: ({ taints }) => !taints.some(removes),
    commands: (names) => [`kubectl taint nodes ${names} ${key}-`],
  };
}

function cordoning(words: string, verb: "cordon" | "uncordon"): Definition {
  return {
    on: "nodes",
    words,
    write: () => ({ on: "nodes", unschedulable: verb === "cordon" }),
    isMade: ({ node }) => node?.cordoned === (verb === "cordon"),
    commands: (names) => [`kubectl ${verb} ${names}`],
  };
}

const byKey = (wanted: string) => (taint: Taint) => taint.key === wanted;
const { key: drainKey } = STOP_JOBS_TAINT;
const { key: csiKey } = CSI_DRAIN_TAINTS[0];

const DEFINITIONS = {
  disable: disabling("Set the Storage to Disabled, with the reason", false),
  "keep-disabled": disabling("Set the Storage to Disabled, to hold it out meanwhile", true),
  enable: {
    on: "storages",
    words: "Set the Storage to Enabled, and clear the reason",
    write: () => ({ on: "storages", state: "Enabled", annotations: withoutAnnotations("disable") }),
    isMade: ({ disabled, reasonAnnotations }) => !disabled && !reasonAnnotations.disable,
    commands: (names) => [stateCommand(names, "Enabled"), clearCommand(names, "disable")],
  },
  "note-drain": {
    on: "storages",
    words: "Note the drain's reason on the Storage",
    write: ({ node }, { by, reason, rewordedBy, operation, now }) => ({
      on: "storages",
      annotations: signedAnnotations("drain", { by, reason, rewordedBy, operation, nodeUid: node?.uid }, now),
    }),
    isMade: ({ reasonAnnotations }, author) => isSignedBy(author, reasonAnnotations.drain?.stamp),
    commands: (names) => [annotateCommand(names, "drain")],
  },
  "clear-drain-note": {
    on: "storages",
    words: "Clear the drain's reason",
    write: () => ({ on: "storages", annotations: withoutAnnotations("drain") }),
    isMade: ({ storage }) => !hasReasonAnnotations(storage, "drain"),
    commands: (names) => [clearCommand(names, "drain")],
  },
  "set-reason": {
    on: "storages",
    words: "Change the reason on the Storage, and keep its date",
    write: (rabbit, author) => ({
      on: "storages",
      annotations: Object.fromEntries(
        kindsToReword(author, rabbit).flatMap((kind) => Object.entries(rewordingAnnotations(rabbit, kind, author))),
      ),
    }),
    isMade(rabbit, author) {
      const hasIt = (kind: ReasonKind) => hasReason(rabbit, kind, author.reason);
      // If the rabbit has been put back meanwhile, there is nothing to reword and `every` is true of nothing. So the
      // new reason must also be there in at least one annotation.
      return (hasIt("disable") || hasIt("drain")) && kindsToReword(author, rabbit).every(hasIt);
    },
    commands: (names) => [
      `kubectl annotate --overwrite ${STORAGES} ${names} disable_reason="$REASON" # drain_reason for a drain`,
    ],
  },
  "stop-jobs": tainting("Add the NoSchedule drain taint, which stops new jobs", [STOP_JOBS_TAINT]),
  drain: tainting("Add the drain taints; NoExecute evicts the NNF pods", DRAIN_TAINTS),
  "drain-csi": tainting("Add the CSI drain taints, which evict the Lustre CSI driver", CSI_DRAIN_TAINTS),
  lift: untainting("Lift the NoSchedule drain taint, as a job landed", `${drainKey}:NoSchedule`, (taint) =>
    hasTaint([taint], STOP_JOBS_TAINT),
  ),
  undrain: untainting("Remove the drain taints", drainKey, byKey(drainKey)),
  "undrain-csi": untainting("Remove the CSI drain taints", csiKey, byKey(csiKey)),
  cordon: cordoning("Cordon the Node", "cordon"),
  uncordon: cordoning("Uncordon the Node", "uncordon"),
  "mark-waiting": tainting("Add the PreferNoSchedule taint while it waits", [WAITING_TAINT]),
  "unmark-waiting": untainting("Remove the PreferNoSchedule taint", WAITING_TAINT.key, byKey(WAITING_TAINT.key)),
} satisfies Record<string, Definition>;

type PodChange = z.infer<typeof podChangeSchema>;
export type Change = { kind: keyof typeof DEFINITIONS } | PodChange;
export type ChangeKind = Change["kind"];

export const OBJECT_CHANGES = Object.keys(DEFINITIONS) as (keyof typeof DEFINITIONS)[];

const definitionOf = (kind: keyof typeof DEFINITIONS): Definition => DEFINITIONS[kind];

export const podChange = (kind: PodChange["kind"], { namespace, name, uid }: PodObject): Change => ({
  kind,
  pod: { namespace, name, uid },
});

/** Equal for two changes that are the same write. */
export const changeKey = (change: Change) => ("pod" in change ? `${change.kind} ${change.pod.uid}` : change.kind);

/** The "waiting mark" is the PreferNoSchedule taint on a Node whose step waits for a limit or the drain buffer. */
export const isWaitingMark = ({ kind }: Change) => kind === "mark-waiting" || kind === "unmark-waiting";

/** Whether the write only marks or annotates, and so neither takes a rabbit out nor puts it back. */
export const isBookkeeping = (change: Change) =>
  isWaitingMark(change) || ["note-drain", "clear-drain-note"].includes(change.kind);

export const targetOf = (change: Change) => ("pod" in change ? "pods" : definitionOf(change.kind).on);

export function writeFor(change: Change, rabbit: Rabbit, author: Authoring): Write {
  return "pod" in change
    ? { on: "pods", how: change.kind, pod: change.pod }
    : definitionOf(change.kind).write(rabbit, author);
}

/** The resourceVersion that a write is conditional on. Empty for a pod, whose precondition is its UID. */
export function versionFor({ storage, node }: Rabbit, on: Write["on"]): string {
  if (on === "storages") return storage.resourceVersion;
  return on === "nodes" ? (node?.resourceVersion ?? "") : "";
}

export function mergePatchFor(write: Exclude<Write, { on: "pods" }>, resourceVersion: string): object {
  // An empty version would make the patch unconditional.
  if (!resourceVersion) throw new Error(`the rabbit has no object in ${write.on} to patch`);
  const metadata = { resourceVersion };
  if (write.on === "storages") {
    return { metadata: { ...metadata, annotations: write.annotations }, spec: write.state && { state: write.state } };
  }
  return { metadata, spec: "taints" in write ? { taints: write.taints } : { unschedulable: write.unschedulable } };
}

/** Whether the rabbit shows the change's effect. An eviction shows as soon as the pod is Terminating. */
export function isMade(change: Change, rabbit: RabbitWith<"pods">, author: Author): boolean {
  if (!("pod" in change)) return definitionOf(change.kind).isMade(rabbit, author);
  const pod = rabbit.pods?.find(({ uid }) => uid === change.pod.uid);
  return !pod || (change.kind === "evict" && pod.graceEnds !== null);
}

export function describeChange(change: Change): string {
  if (!("pod" in change)) return definitionOf(change.kind).words;
  return `${change.kind === "evict" ? "Evict" : "Force-delete"} ${change.pod.namespace}/${change.pod.name}`;
}

/** The kubectl commands that make the same change. `names` is a space-separated list of rabbits. */
export function commandsFor(change: Change, names: string): string[] {
  if (!("pod" in change)) return definitionOf(change.kind).commands(names);
  const { namespace, name } = change.pod;
  if (change.kind === "delete-pod") return [`kubectl delete pod -n ${namespace} ${name} --force --grace-period=0`];
  const eviction = JSON.stringify({ apiVersion: "policy/v1", kind: "Eviction", metadata: { name } });
  return [`echo '${eviction}' | kubectl create --raw /api/v1/namespaces/${namespace}/pods/${name}/eviction -f -`];
}
