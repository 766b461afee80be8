// What people do with problems: acknowledge them, add notes, close them, and report their own. Each of these takes the
// right to disable the problem's rabbit, and gets an entry in the audit record.
import type { Caller } from "@/lib/maintenance/permissions/caller";
import { neededForAction, type RightsPolicy, TO_DISABLE_ANY } from "@/lib/maintenance/permissions/required";
import { type Clock, isoTime } from "@/lib/common/clock";
import { unique } from "@/lib/common/collections";
import { badField } from "@/lib/common/field-faults";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import type { Authorizer } from "@/lib/maintenance/requests/authorizer";
import { expandHostlist, MOST_HOSTS } from "@/lib/model/hostlists/hostlist";
import { closedBy, gravityOf, raised, withNote } from "@/lib/model/problems/advance";
import { idOf, isClosable, keyIn, type Problem } from "@/lib/model/problems/problem";
import { entryFor } from "@/lib/maintenance/requests/chosen-steps";
import { utc } from "@/lib/maintenance/scheduling/timing";
import type { AuditRecord } from "@/lib/record/audit/record";
import type { Database } from "@/lib/store/database";
import type { ProblemStore } from "@/lib/store/problem-store";
import type { ProblemWatch } from "@/lib/record/problems/problem-watch";

export type ActNeeds = {
  database: Database;
  record: AuditRecord;
  problems: ProblemStore;
  problemWatch: ProblemWatch;
  authorizer: Authorizer;
  clock: Clock;
  settings: RightsPolicy;
};

export type Acting = ActNeeds & { caller: Caller };
/** `seen` is the problem's `raisedAt` as the person saw it. The request is refused if it has worsened since. */
export type Acknowledgement = { note: string; until?: string; seen?: string };

type Act = "ack" | "unack" | "note" | "close" | "report";
/**
 * One kind of act. `text` becomes the audit entry's reason, and `remark` is added to its message. `change` is called
 * for every problem before any is stored. It throws to refuse the whole request, and returns null to leave a problem as
 * it is.
 */
type Doing = { act: Act; text?: string; remark?: string; change(problem: Problem, now: number): Problem | null };

const MOST_NOTES = 200;

/** Expands ids such as "rabbit[1-3]:offline" to one id for each problem. Lists show like problems under such ids. */
export function singleIds(problems: Pick<ProblemStore, "get">, ids: string[]): string[] {
  let single: string[] = [];
  for (const id of ids) {
    const keys = problems.get(id) ? [] : expandHostlist(keyIn(id));
    if (keys.length === 0) single.push(id);
    else single = single.concat(keys.map((key) => idOf(key, id.slice(keyIn(id).length + 1))));
    if (single.length > MOST_HOSTS) throw badField("ids", `can name at most ${MOST_HOSTS} at once`);
  }
  return unique(single);
}

function requireOpenProblems(problems: ProblemStore, single: string[]): Problem[] {
  const unknown = single.filter((id) => !problems.get(id));
  if (unknown.length > 0)
    throw new Refusal(404, "unknown-problem", `No open problem is called ${listed(unknown)}. It may have closed.`);
  return single.flatMap((id) => problems.get(id) ?? []);
}

function requireRights(
  { authorizer, settings, caller }: Acting,
  action: Act,
  rabbits: (string | null)[],
): Promise<void> {
  const rights = rabbits.flatMap((name) =>
    name ? neededForAction("disable", { name, pods: null }, settings) : TO_DISABLE_ANY,
  );
  return authorizer.authorize(
    caller,
    rights,
    rabbits.map((rabbit) => ({ action, rabbit: rabbit ?? "" })),
  );
}

function store(acting: Acting, { act, text, remark }: Omit<Doing, "change">, changed: Problem[]): void {
  const { database, record, problems, caller } = acting;
  database.transaction(() => {
    for (const problem of changed) {
      problems.put(problem);
      const entry = entryFor(caller, { action: act, rabbit: problem.rabbit ?? "" });
      record.add({ ...entry, outcome: "done", reason: text, message: `${problem.text}.${remark ?? ""}` });
    }
  });
}

/** Resolves to the problems as they are afterwards. */
async function changeAll(acting: Acting, given: string[], doing: Doing): Promise<Problem[]> {
  const { problemWatch, clock } = acting;
  const ids = singleIds(problemWatch.current(), given);
  const named = requireOpenProblems(problemWatch.current(), ids);
  await requireRights(
    acting,
    doing.act,
    named.map(({ rabbit }) => rabbit),
  );
  const now = clock.now();
  const current = requireOpenProblems(problemWatch.current(), ids);
  // A problem can worsen while the rights are being checked. The person cannot have seen that, so their acknowledgement
  // must not cover it.
  if (doing.act === "ack" && current.some(({ raisedAt }, at) => raisedAt !== named[at]?.raisedAt)) throw worsened();
  const changed = current.map((problem) => doing.change(problem, now));
  store(
    acting,
    doing,
    changed.filter((problem) => problem !== null),
  );
  return current.map((problem, at) => changed[at] ?? problem);
}

const worsened = () => new Refusal(409, "problem-changed", "It has worsened since you saw it. Look at it again.");

/**
 * Whether this is the problem's last note already. A request that is repeated after a lost reply must add no second.
 */
const isLastNote = ({ notes }: Problem, { name }: Caller, text: string) =>
  notes.at(-1)?.by === name && notes.at(-1)?.text === text;

/** The problem with this note added. */
function noted(problem: Problem, caller: Caller, text: string, now: number): Problem {
  if (isLastNote(problem, caller, text)) return problem;
  if (problem.notes.length >= MOST_NOTES)
    throw new Refusal(409, "too-many-notes", `${problem.id} has ${MOST_NOTES} notes, and can take no more.`);
  return withNote(problem, caller.name, text, now);
}

export function acknowledge(acting: Acting, ids: string[], { note, until: given, seen }: Acknowledgement) {
  const { caller, clock } = acting;
  const end = given === undefined ? null : Date.parse(given);
  if (end !== null && end <= clock.now()) throw badField("until", `is ${utc(end)}, which has passed`);
  const until = end === null ? null : isoTime(end);
  return changeAll(acting, ids, {
    act: "ack",
    text: note,
    remark: end === null ? undefined : ` Known until ${utc(end)}.`,
    change(problem, now) {
      const { ack, raisedAt } = problem;
      if (seen && Date.parse(raisedAt) > Date.parse(seen)) throw worsened();
      const isRepeat = ack?.by === caller.name && ack.note === note && ack.until === until && !ack.implied;
      if (isRepeat) return null;
      const since = isoTime(now);
      return {
        // A problem that is full of notes can still be acknowledged. The text is then kept only in the acknowledgement
        // and the audit record.
        ...(problem.notes.length < MOST_NOTES ? noted(problem, caller, note, now) : problem),
        ack: { by: caller.name, note, since, until, covers: gravityOf(problem) },
      };
    },
  });
}

/** Removes acknowledgements, except those that are implied by a person having taken the rabbit out. */
export const takeBack = (acting: Acting, ids: string[]) =>
  changeAll(acting, ids, {
    act: "unack",
    change(problem) {
      if (problem.ack?.implied)
        throw new Refusal(
          409,
          "taken-out",
          `It is known because ${problem.rabbit} was taken out, until that is restored.`,
        );
      return problem.ack && { ...problem, ack: null };
    },
  });

export const addNote = (acting: Acting, ids: string[], text: string) =>
  changeAll(acting, ids, {
    act: "note",
    text,
    change: (problem, now) =>
      isLastNote(problem, acting.caller, text) ? null : noted(problem, acting.caller, text, now),
  });

export const close = (acting: Acting, ids: string[], text: string) =>
  changeAll(acting, ids, {
    act: "close",
    text,
    change(problem, now) {
      if (!isClosable(problem)) {
        const message = `Warren still sees ${problem.id}: ${problem.text}. It closes by itself once that is mended.`;
        throw new Refusal(409, "still-present", message);
      }
      const { name } = acting.caller;
      const withLastNote = isLastNote(problem, acting.caller, text) ? problem : withNote(problem, name, text, now);
      return closedBy(withLastNote, name, now);
    },
  });

/** Opens a problem that a person has found. While that is open, a second report on the rabbit becomes a note on it. */
export async function report(acting: Acting, rabbit: string, text: string): Promise<Problem[]> {
  const { problemWatch, clock, caller } = acting;
  await requireRights(acting, "report", [rabbit]);
  const id = idOf(rabbit, "reported");
  const now = clock.now();
  const before = problemWatch.current().get(id);
  const problem =
    before ?? raised(undefined, rabbit, "reported", { text: `Reported: ${text.replace(/\.$/, "")}` }, now);
  if (!isLastNote(problem, caller, text))
    store(acting, { act: before ? "note" : "report", text }, [noted(problem, caller, text, now)]);
  return requireOpenProblems(problemWatch.current(), [id]);
}
