// The small maps that survive a restart. Each is one "shelf" of the table `shelves`, whose rows hold a key and JSON.
// The names and the schemas are part of the stored format: to change one, append a migration that rewrites its rows.
import * as z from "zod";
import { lastSeenSchema } from "./last-seen";

/** One unbroken time for which a Node has had a rule's condition. The key is the rabbit and the rule. */
const occurrence = z.object({
  /** The condition's status, which can change within one occurrence under a rule such as `Ready!=True`. */
  status: z.string(),
  /** The condition's own transition time. */
  since: z.string().nullable(),
  /** The same in milliseconds or, where the condition has none, when Warren first saw it. */
  start: z.number(),
  /** The rule has acted, or a person has put the rabbit back. The rule then ignores this occurrence. */
  handled: z.boolean(),
});

export const SHELVES = {
  /** By rabbit: its Storage and Node as Warren last saw them. */
  seen: lastSeenSchema,
  /** "watchedUntil": when the watches were last known to be current. */
  observer: z.string(),
  /** "until": when the jobs were last being followed, in milliseconds. */
  "jobs watched": z.number(),
  /** By a user's number: the name that Flux last gave. */
  "user names": z.string(),
  /** "managed": a reporter drains and undrains computes at this site. */
  computes: z.literal(true),
  /**
   * "hasLooked": the checks for problems have run on this cluster before. "fluxReports": a reporter is expected at this
   * site, so its silence is a problem.
   */
  problems: z.boolean(),
  /** By operation: how near its due time was when that was last announced. */
  due: z.enum(["ahead", "near", "passed"]),
  /** "drain": when the last drain began, in milliseconds, for `--drain-buffer`. */
  "last start": z.number(),
  /** "rules": who paused the rules, and when. The key is there only while they are paused. */
  paused: z.object({ by: z.string(), since: z.string() }),
  occurrences: occurrence,
  /** Kept apart, so that what a dry run has reported does not count as done once the rules are switched on. */
  "dry-run occurrences": occurrence,
  /**
   * By rabbit: what was last posted to the webhook about whether it is safe to power off. An item under the empty key
   * marks that such posts have been tracked before.
   */
  "told safe": z.string(),
  /** By problem id: the problems whose end has yet to be posted to the webhook. */
  "told problems": z.object({
    rabbit: z.string().nullable(),
    text: z.string(),
    /** Null until a post of the problem itself is known to have arrived. */
    raisedAt: z.string().nullable(),
    /** When the problem first began, kept until its post has arrived. It can come and go while the webhook is down. */
    since: z.string().optional(),
    /**
     * When the problem was raised, if a post of that was overdue. The post has arrived once this row's `raisedAt` has
     * caught up with it.
     */
    overdue: z.string().optional(),
  }),
};

export type Shelf = keyof typeof SHELVES;
export type ItemOn<Name extends Shelf> = z.infer<(typeof SHELVES)[Name]>;
