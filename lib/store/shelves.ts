// The small maps that survive a restart. Each is one "shelf" of the table `shelves`, whose rows hold a key and JSON.
// The names and the schemas are part of the stored format: to change one, append a migration that rewrites its rows.
import * as z from "zod";
import { lastSeenSchema } from "./last-seen";

/** One spell for which a Node has had the condition that a rule names. The key is the rabbit and the rule. */
const occurrence = z.object({
  /** The condition's status, which can change within one spell of a rule such as `Ready!=True`. */
  status: z.string().optional(),
  /** The condition's own transition time. */
  since: z.string().nullable(),
  /** The same in milliseconds or, where the condition has none, when Warren first saw it. */
  start: z.number(),
  /** The rule has acted, or a person has put the rabbit back. The rule then leaves this spell alone. */
  handled: z.boolean(),
});

export const SHELVES = {
  /** By rabbit. */
  seen: lastSeenSchema,
  /** "watchedUntil": when the watches were last known to be current. */
  observer: z.string(),
  /** "until": when the jobs were last being followed, in milliseconds. */
  "jobs watched": z.number(),
  /** By a user's number: the name that Flux last gave. */
  "user names": z.string(),
  /** "managed": a reporter drains and undrains computes at this site. */
  computes: z.literal(true),
  /** "hasLooked": the checks have run on this cluster before. "fluxReports": Flux's silence is a problem. */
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
  /** By rabbit: what the webhook was last told about powering it off. The empty key says that this has run before. */
  "told safe": z.string(),
  /** By problem id: those whose end the webhook has yet to be told of. */
  "told problems": z.object({
    rabbit: z.string().nullable(),
    text: z.string(),
    /** Null until a post of the problem itself is known to have arrived. */
    raisedAt: z.string().nullable(),
    /** Until that post has arrived: when it first began. It can come and go more than once while the chat is down. */
    since: z.string().optional(),
  }),
};

export type Shelf = keyof typeof SHELVES;
export type ItemOn<Name extends Shelf> = z.infer<(typeof SHELVES)[Name]>;
