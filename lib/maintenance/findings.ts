export type Finding = {
  code: string;
  level: "info" | "warning" | "blocker";
  /** Never names the rabbit, so that equal findings group under one hostlist. */
  message: string;
  /** What a warning is about. Accepting it covers these, and not a job or pod that turns up later. */
  subjects?: string[];
};

export const info = (code: string, message: string): Finding => ({ code, level: "info", message });
export const blocker = (code: string, message: string): Finding => ({ code, level: "blocker", message });
export const warning = (code: string, message: string, subjects?: string[]): Finding => ({
  code,
  level: "warning",
  message,
  subjects,
});

export const warningsIn = (findings: Finding[]) => findings.filter(({ level }) => level === "warning");
export const blockerIn = (findings: Finding[]) => findings.find(({ level }) => level === "blocker");

const keysOf = ({ code, subjects = [""] }: Finding) => subjects.map((subject) => `${code} ${subject}`);

export function unaccepted(findings: Finding[], accepted: Finding[]): Finding[] {
  const keys = new Set(accepted.flatMap(keysOf));
  return warningsIn(findings).filter((finding) => !keysOf(finding).every((key) => keys.has(key)));
}
