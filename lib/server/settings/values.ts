// How the text of a setting is read. Each parser throws a sentence that completes "--flag: …".
import { parseDuration } from "@/lib/common/duration";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { ApprovalRule } from "@/lib/maintenance/planning/approval";
import { type Limit, parseLimit } from "@/lib/maintenance/scheduling/limits";
import { matchesHealthyNode, type Rule, ruleText, STATUSES } from "@/lib/model/rabbits/node-rules";

export const text = (value: string) => value;

export function yesOrNo(value: string): boolean {
  if (/^(true|yes|on|1)$/i.test(value)) return true;
  if (/^(false|no|off|0)$/i.test(value)) return false;
  throw new Error(`"${value}" is neither true nor false`);
}

export const oneOf =
  <const Choice extends string>(...choices: Choice[]) =>
  (value: string): Choice => {
    const choice = choices.find((known) => known.toLowerCase() === value.toLowerCase());
    if (choice === undefined) throw new Error(`"${value}" is not one of ${choices.join(", ")}`);
    return choice;
  };

export const between = (least: number, most: number) => (value: string) => {
  if (!/^\d+$/.test(value) || Number(value) < least || Number(value) > most) {
    throw new Error(`"${value}" is not a whole number from ${least} to ${most}`);
  }
  return Number(value);
};

/** NVMe counts wear up to 255%. */
export const percentage = (value: string) => between(1, 255)(value.replace(/\s*%$/, ""));

export const duration = parseDuration;

/** Checks a duration, but keeps it as text. For a value that is shown and sent on as it was typed. */
export function durationText(value: string): string {
  parseDuration(value);
  return value;
}

export function webAddress(value: string): string {
  // The error does not quote the value, since a webhook's address is a secret.
  if (!/^https?:\/\//i.test(value) || !URL.canParse(value)) throw new Error("it is not an http:// or https:// URL");
  return value;
}

export function origin(value: string): string {
  const url = new URL(webAddress(value));
  if (url.pathname !== "/")
    throw new Error(`"${value}" has a path, and Warren must be served from the root of its host`);
  return url.origin;
}

export const words = (value: string) => value.split(/[\s,;]+/).filter(Boolean);

export function names(value: string): string[] {
  return words(value.toLowerCase()).map(name);
}

export function name(value: string): string {
  if (!/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/i.test(value)) throw new Error(`"${value}" is not a DNS name`);
  return value.toLowerCase();
}

export const limit = (by: Limit["by"]) => (value: string) => parseLimit(value, by) ?? [];

export function rule(value: string): Rule {
  const [, type, not, status = "True", lastsFor = "0"] =
    /^([\w./-]+)\s*(?:(!)?=\s*(\w+)\s*(?:,\s*(.+))?)?$/.exec(value) ?? [];
  if (!type) throw new Error(`"${value}" is not TYPE[=STATUS[,DURATION]]`);
  const parsed = { type, negated: Boolean(not), status: oneOf(...STATUSES)(status), lastsFor: duration(lastsFor) };
  if (!matchesHealthyNode(parsed)) return parsed;
  throw new Error(`${ruleText(parsed)} holds on a healthy Node. For one that is not Ready, write 'Ready!=True'`);
}

export const approvalRules = (value: string) =>
  words(value.toLowerCase()).map((word): ApprovalRule => {
    if (word === "force" || word === "override") return word;
    if (/^[1-9]\d{0,8}$/.test(word)) return Number(word);
    throw new Error(`"${word}" is not force, override or a number of rabbits`);
  });

export type GivenLabel = { key: string; value: string; rabbits: string[] };

export function label(given: string): GivenLabel {
  const [, key, value, hostlist] = /^([a-z\d][\w./-]*)\s*=\s*([\w.-]+)\s*:(.+)$/is.exec(given) ?? [];
  const rabbits = expandHostlist(hostlist ?? "");
  if (!key || !value || rabbits.length === 0)
    throw new Error(`"${given}" is not KEY=VALUE:HOSTLIST, such as cabinet=x1002:rabbit[1-8]`);
  return { key, value, rabbits };
}

export function labelsByRabbit(labels: GivenLabel[]): Map<string, Record<string, string>> {
  const byRabbit = new Map<string, Record<string, string>>();
  for (const { key, value, rabbits } of labels) {
    for (const rabbit of rabbits) {
      const own = byRabbit.get(rabbit) ?? {};
      if (Object.hasOwn(own, key) && own[key] !== value)
        throw new Error(`--label gives ${rabbit} both ${key}=${own[key]} and ${key}=${value}.`);
      byRabbit.set(rabbit, { ...own, [key]: value });
    }
  }
  return byRabbit;
}
