import type * as z from "zod";
import type { findingSchema } from "@/lib/maintenance/actions/action-schemas";

export type Finding = z.infer<typeof findingSchema>;
export type FindingCode = Finding["code"];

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
