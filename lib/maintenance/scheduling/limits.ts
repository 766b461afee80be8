// The site's limits on how many rabbits may be out at once. Their syntax, grouping and rounding are those of draino, a
// Kubernetes tool that drains nodes.
import type * as z from "zod";
import { groupBy, present } from "@/lib/common/collections";
import { isTakenOut, isWithheld } from "@/lib/model/rabbits/condition";
import type { NodeObject } from "@/lib/model/objects/objects";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { isNodeDown } from "@/lib/model/pods/pods";
import type { RabbitWith } from "@/lib/model/rabbits/rabbit";
import type { Request } from "@/lib/maintenance/actions/situation";
import type { groupUseSchema, limitUseSchema } from "./limit-schemas";

/** `most` applies to each group of rabbits that have the same values for all of `keys`, or to the whole fleet. */
export type Limit = { most: number; percent: boolean; by: "fleet" | "labels" | "taints"; keys: string[] };
export type Grouping = Pick<NodeObject, "labels" | "taints">;
/**
 * A rabbit as the limits see it. `takenOut` means disabled, drained or cordoned. `down` means that its Node or its
 * Storage is not Ready. Either one uses up a slot.
 */
export type Member = Grouping & { name: string; takenOut: boolean; onlyCordoned: boolean; down: boolean };
/**
 * A rabbit that a step wants to take out. `knownOut` says that the requester saw the rabbit out already, or that the
 * request has itself taken it out.
 */
export type Applicant = { rabbit: string; source: Request["source"]; knownOut: boolean };
export type GroupUse = z.infer<typeof groupUseSchema>;
export type LimitUse = z.infer<typeof limitUseSchema>;

const KEY = /^([a-z0-9]([a-z0-9.-]*[a-z0-9])?\/)?[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$/;

/** Reads a flag's value, such as "10%" or "2,cabinet". Returns null for -1, which means no limit. */
export function parseLimit(text: string, by: Limit["by"]): Limit | null {
  const [amount = "", ...keys] = text.split(",").map((part) => part.trim());
  const [, digits, percent] = /^(\d{1,9})\s*(%)?$/.exec(amount) ?? [];
  const isBadAmount = digits === undefined || (Boolean(percent) && Number(digits) > 100);
  if (amount !== "-1" && isBadAmount) {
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

/** Whether Flux has lost the rabbit already, so that taking it out costs no more capacity. */
export const isAwayFromFlux = (rabbit: RabbitWith<never>) => isWithheld(rabbit) || isDown(rabbit);

/** `lastSeen` has the labels and taints of a Node that was deleted, so that its rabbit still counts in its groups. */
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

/** The group's name, such as "cabinet=x1002". Undefined for a rabbit that lacks a key, and so is exempt. */
function groupOf(member: Member, limit: Limit): string | undefined {
  const values = limit.keys.map((key) => valueOf(member, limit, key));
  return values.includes(undefined) ? undefined : limit.keys.map((key, at) => `${key}=${values[at]}`).join(",");
}

/** The counts of one group under one limit. `out` has the rabbits that are taken out or down. */
type Tally = { limit: Limit; group: string; total: number; out: number; takenOut: number };

/** Counts the rabbits that are out in each group. `take` adds those that the scheduler then lets go out. */
export class LimitCounts {
  readonly #tallies = new Map<string, Tally>();
  readonly #members = new Map<string, { member: Member; tallies: Tally[]; taken: boolean }>();
  /**
   * The same counts as if no Node were cordoned. A cordoned rabbit fills a slot, but Flux ignores a cordon and still
   * gives it jobs. So being cordoned must not earn it a free pass: it may be disabled or drained only if these counts
   * have room.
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

    // A person needs no slot for a rabbit that they saw was down. One that has gone down while its step was waiting
    // does need one: the fault may pass, and the rabbit would then stay out beyond the limit.
    const isKnownDown = member.down && knownOut;
    if (isKnownDown && source !== "rule") return null;
    for (const { limit, group, total, out, takenOut } of tallies) {
      // A rule needs a slot even for a rabbit that is down, or one network fault would have it disable the whole fleet.
      // For such a rabbit only the others that were taken out count, and not those that are merely down too.
      const others = isKnownDown ? takenOut - Number(taken) : out - Number(taken || member.down);
      if (others >= allowedOut(limit, total)) {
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

  /** Each limit with its groups, and the rabbits that are out in each. */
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

  /** Adds the rabbit to its group's tally under the limit with the index `at`, and returns that tally. */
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
