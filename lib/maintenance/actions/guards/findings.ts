// A finding is one thing that a plan says about a rabbit: information, a warning to acknowledge, or a blocker.
import type * as z from "zod";
import type { findingSchema } from "@/lib/maintenance/actions/action-schemas";

export type Finding = z.infer<typeof findingSchema>;
export type FindingCode = Finding["code"];

const finding =
  (level: Finding["level"]) =>
  (code: FindingCode, message: string, subjects?: string[]): Finding => ({ code, level, message, subjects });

export const info = finding("info");
/** Information that is usual for the action, so that a preview may fold it away. */
export const routine = (code: FindingCode, message: string): Finding => ({ ...info(code, message), routine: true });
export const warning = finding("warning");
export const blocker = finding("blocker");

/**
 * The warnings for which a rabbit can be left out of a batch: the dialog does so by default, and the client with
 * `--skip`.
 */
export const LEFT_OUT_FOR: FindingCode[] = ["other-reason", "open-fault"];

export const isWarning = ({ level }: Finding) => level === "warning";
export const blockerIn = (findings: Finding[]) => findings.find(({ level }) => level === "blocker");

/** Whether a step must not write unless its requester has been shown this finding. */
export const mustBeSeen = (found: Finding) => isWarning(found) || found.subjects !== undefined;

const keysOf = ({ code, subjects = [""] }: Finding) => subjects.map((subject) => `${code} ${subject}`);

/**
 * The findings that must be seen and are not covered by `seen`. They are compared by code and subject, so accepting
 * that job A will stall does not cover a job B that turns up later.
 */
export function unseen(findings: Finding[], seen: Finding[]): Finding[] {
  const keys = new Set(seen.flatMap(keysOf));
  return findings.filter((found) => mustBeSeen(found) && !keysOf(found).every((key) => keys.has(key)));
}
