import type { Cost } from "@/lib/model/jobs/costs";

export type FindingCode =
  | "clears-fence"
  | "clears-reason"
  | "computes-drained"
  | "computes-not-drained"
  | "computes-return"
  | "computes-unknown"
  | "computes-unmanaged"
  | "continues-drain"
  | "controller-down"
  | "drain-buffer"
  | "drain-scope"
  | "ends-outage"
  | "evicts-other-pods"
  | "finalizer"
  | "flux-drained"
  | "flux-ignores-cordon"
  | "flux-may-place"
  | "flux-undrain"
  | "forbidden"
  | "free-at"
  | "grace-period"
  | "in-roll"
  | "in-service"
  | "job-past-due"
  | "jobs-finish"
  | "jobs-running"
  | "jobs-unknown"
  | "late-jobs"
  | "limit-override"
  | "missed-start"
  | "misses-due-time"
  | "needs-approval"
  | "nnf-pods-remain"
  | "no-hold"
  | "no-node"
  | "no-worker"
  | "node-alive"
  | "node-unknown"
  | "nothing-to-do"
  | "open-fault"
  | "open-problem"
  | "other-operation"
  | "other-reason"
  | "other-storage"
  | "persistent-storage"
  | "planned"
  | "pods-left"
  | "pods-stay"
  | "pods-unknown"
  | "read-only"
  | "replaces-operation"
  | "replaces-reason"
  | "stale"
  | "start-by"
  | "starts-later"
  | "status-ignored"
  | "still-out"
  | "taints-off"
  | "taken-meanwhile"
  | "testing-mode"
  | "unknown-rabbit"
  | "waits-for-jobs"
  | "waits-for-slot"
  | "waits-for-status"
  | "work-under-way";

export type Finding = {
  code: FindingCode;
  level: "info" | "warning" | "blocker";
  /** Never names the rabbit, so that equal findings group under one hostlist. */
  message: string;
  /** The jobs, pods, file systems or reasons that it is about. Seeing it covers these, and none that turn up later. */
  subjects?: string[];
  /** A hostlist of the computes that its Flux command names. */
  computes?: string;
  /** The command that its message ends with, and what that costs. */
  command?: string;
  cost?: Cost | null;
  /** It is the usual thing for the action, or a preview's figures say it already, so a preview may fold it. */
  routine?: true;
};

const finding =
  (level: Finding["level"]) =>
  (code: FindingCode, message: string, subjects?: string[]): Finding => ({ code, level, message, subjects });

export const info = finding("info");
export const routine = (code: FindingCode, message: string): Finding => ({ ...info(code, message), routine: true });
export const warning = finding("warning");
export const blocker = finding("blocker");

/** A batch leaves out a rabbit that has one of these warnings, unless it is asked for. */
export const LEFT_OUT_FOR: FindingCode[] = ["other-reason", "open-fault"];

export const isWarning = ({ level }: Finding) => level === "warning";
export const blockerIn = (findings: Finding[]) => findings.find(({ level }) => level === "blocker");

/** Nothing is written past such a finding unless the requester was shown it. */
export const mustBeSeen = (found: Finding) => isWarning(found) || found.subjects !== undefined;

const keysOf = ({ code, subjects = [""] }: Finding) => subjects.map((subject) => `${code} ${subject}`);

export function unseen(findings: Finding[], seen: Finding[]): Finding[] {
  const keys = new Set(seen.flatMap(keysOf));
  return findings.filter((found) => mustBeSeen(found) && !keysOf(found).every((key) => keys.has(key)));
}
