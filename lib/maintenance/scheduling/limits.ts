// How many rabbits may be out at once, with draino's syntax, grouping and rounding.
import type * as z from "zod";
import { groupBy, present } from "@/lib/common/collections";
import { isTakenOut, isWithheld } from "@/lib/model/rabbits/condition";
import type { NodeObject } from "@/lib/model/objects/objects";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isNodeDown } from "@/lib/model/pods/pods";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import type { Request } from "@/lib/maintenance/actions/situation";
import type { groupUseSchema, limitUseSchema } from "./limit-schemas";

export type Limit = { most: number; percent: boolean; by: "fleet" | "labels" | "taints"; keys: string[] };
export type Grouping = Pick<NodeObject, "labels" | "taints">;
export type Member = Grouping & { name: string; takenOut: boolean; onlyCordoned: boolean; down: boolean };
/** `knownOut` says that the requester saw the rabbit out, or that the request has itself taken it out. */
export type Applicant = { rabbit: string; source: Request["source"]; knownOut: boolean };
export type GroupUse = z.infer<typeof groupUseSchema>;
export type LimitUse = z.infer<typeof limitUseSchema>;

const KEY = /^([a-z0-9]([a-z0-9.-]*[a-z0-9])?\/)?[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$/;

/** Null for -1, which is no limit. */
export function parseLimit(text: string, by: Limit["by"]): Limit | null {
  const [amount = "", ...keys] = text.split(",").map((part) => part.trim());
  const [, digits, percent] = /^(\d{1,9})\s*(%)?$/.exec(amount) ?? [];
  if (amount !== "-1" && (digits === undefined || (percent && Number(digits) > 100))) {
    throw new Error(`"${amount}" is not a whole number, a percentage up to 100%, or -1`);
  }
  if (by === "fleet" && keys.length > 0) throw new Error(`"${text}" must be one number or percentage`);
  if (by !== "fleet" && keys.length === 0) throw new Error(`"${text}" needs a key after the limit, as in 2,cabinet`);
  const badKey = keys.find((key) => !KEY.test(key));
  if (badKey !== undefined) throw new Error(`"${badKey}" is not a label or taint key`);
  return digits === undefined ? null : { most: Number(digits), percent: Boolean(percent), by, keys };
}

function limitText({ most, percent, by, keys }: Limit): string {
  const amount = `${most}${percent ? "%" : ""}`;
  return by === "fleet"
    ? `${amount} of the fleet`
    : `${amount} per ${keys.join(" and ")}${by === "taints" ? " taint" : ""}`;
}

function allowedOut({ most, percent }: Limit, total: number): number {
  return percent && most > 0 ? Math.max(1, Math.floor((most * total) / 100)) : most;
}

const isDown = (rabbit: RabbitWith<never>) => isNodeDown(rabbit) || rabbit.storage.status !== "Ready";

/** Taking such a rabbit out costs Flux nothing more. */
export const isAwayFromFlux = (rabbit: RabbitWith<never>) => isWithheld(rabbit) || isDown(rabbit);

/** `lastSeen` keeps a rabbit whose Node was deleted in its groups, where it still counts as out. */
export function toMember(rabbit: RabbitWith<never>, lastSeen?: Grouping): Member {
  const { labels = {}, taints = [] } = rabbit.node ?? lastSeen ?? {};
  const takenOut = isTakenOut(rabbit);
  return {
    name: rabbit.name,
    labels,
    taints,
    takenOut,
    onlyCordoned: takenOut && !isWithheld(rabbit),
    down: isDown(rabbit),
  };
}

function valueOf({ labels, taints }: Member, { by }: Limit, key: string): string | undefined {
  if (by === "labels") return Object.hasOwn(labels, key) ? labels[key] : undefined;
  const taint = taints.find((candidate) => candidate.key === key);
  return taint && (taint.value ?? "");
}

/** Undefined for a rabbit that lacks a key, and so is exempt. */
function groupOf(member: Member, limit: Limit): string | undefined {
  const values = limit.keys.map((key) => valueOf(member, limit, key));
  return values.includes(undefined) ? undefined : limit.keys.map((key, at) => `${key}=${values[at]}`).join(",");
}

type Tally = { limit: Limit; group: string; total: number; out: number; takenOut: number };

/** Who is out in each group, kept up to date as it lets more go. */
export class LimitCounts {
  readonly #tallies = new Map<string, Tally>();
  readonly #members = new Map<string, { member: Member; tallies: Tally[]; taken: boolean }>();
  /**
   * A cordoned rabbit fills a slot, but Flux ignores a cordon and still has it. So it may be taken from Flux only if
   * there would be room with no cordons at all.
   */
  readonly #withoutCordons: LimitCounts | undefined;

  constructor(
    private readonly limits: Limit[],
    members: Member[],
  ) {
    for (const member of members) {
      const tallies = present(limits.map((limit, at) => this.#count(member, limit, at)));
      this.#members.set(member.name, { member, tallies, taken: member.takenOut });
    }
    if (members.some(({ onlyCordoned }) => onlyCordoned)) {
      const uncordoned = (member: Member) =>
        member.onlyCordoned ? { ...member, takenOut: false, onlyCordoned: false } : member;
      this.#withoutCordons = new LimitCounts(limits, members.map(uncordoned));
    }
  }

  /** What the rabbit must wait for, or null if it may go. */
  obstacleTo({ rabbit, source, knownOut }: Applicant): string | null {
    const entry = this.#members.get(rabbit);
    if (entry?.member.onlyCordoned && this.#withoutCordons)
      return this.#withoutCordons.obstacleTo({ rabbit, source, knownOut });
    if (!entry || (entry.member.takenOut && knownOut)) return null;
    const { member, tallies, taken } = entry;
    if (source === "rule" && tallies.length === 0) return "a person, as no limit covers it";

    // Going down while it waits frees no slot: the fault may pass, and the rabbit would stay out.
    const free = member.down && knownOut;
    for (const { limit, group, total, out, takenOut } of tallies) {
      const others = out - Number(taken || member.down);
      // A rule needs room among those that are held out even so, or one network fault would disable the fleet.
      const used = !free ? others : source === "rule" ? takenOut - Number(taken) : -Infinity;
      if (used >= allowedOut(limit, total)) {
        return `a slot under the limit of ${limitText(limit)}${group ? ` (${group})` : ""}`;
      }
    }
    return null;
  }

  /** Counts the rabbit as out in all its groups, whether or not they have room. */
  take(name: string): void {
    this.#withoutCordons?.take(name);
    const entry = this.#members.get(name);
    if (!entry || entry.taken) return;
    for (const tally of entry.tallies) {
      tally.takenOut++;
      if (!entry.member.down) tally.out++;
    }
    entry.taken = true;
  }

  use(): LimitUse[] {
    const members = [...this.#members.values()].map(({ member }) => member);
    const outIn = groupBy(
      [...this.#members.values()].flatMap(({ member: { name, takenOut, down }, tallies }) =>
        takenOut || down ? tallies.map((tally) => ({ name, tally })) : [],
      ),
      ({ tally }) => tally,
    );
    return this.limits.map((limit) => ({
      limit: limitText(limit),
      groups: [...this.#tallies.values()]
        .filter((tally) => tally.limit === limit)
        .map((tally) => {
          const { group, out, total } = tally;
          const rabbits = compressHostlist(outIn.get(tally)?.map(({ name }) => name) ?? []);
          return { group, out, rabbits, total, allowed: allowedOut(limit, total) };
        }),
      unmatchedKeys: limit.keys.filter((key) => members.every((member) => valueOf(member, limit, key) === undefined)),
    }));
  }

  #count(member: Member, limit: Limit, at: number): Tally | undefined {
    const group = groupOf(member, limit);
    if (group === undefined) return undefined;
    const tally = this.#tallies.get(`${at} ${group}`) ?? { limit, group, total: 0, out: 0, takenOut: 0 };
    this.#tallies.set(`${at} ${group}`, tally);
    tally.total++;
    if (member.takenOut) tally.takenOut++;
    if (member.takenOut || member.down) tally.out++;
    return tally;
  }
}
