// An acknowledgement only moves a problem to Known. No guard, rule or limit reads it.
import { dequal } from "dequal";
import type { Caller } from "@/lib/access/caller";
import { neededForAction, TO_DISABLE_ANY } from "@/lib/access/needs";
import { isoTime } from "@/lib/common/clock";
import { Refusal } from "@/lib/common/refusal";
import { listed } from "@/lib/common/words";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import { idOf, keyIn, type Problem } from "@/lib/model/problems/problem";
import { authorize, entryFor } from "@/lib/requests/chosen-steps";
import type { Desk } from "@/lib/requests/desk";
import { utc } from "@/lib/scheduling/timing";
import type { ProblemList } from "./problem-list";

/** The key of an id can be a hostlist, as that of a line is. */
export function problemsCalled(all: Problem[], id: string): Problem[] {
  const [key, byId] = [keyIn(id), new Map(all.map((problem) => [problem.id, problem]))];
  const ids = key ? expandHostlist(key).map((one) => idOf(one, id.slice(key.length + 1))) : [];
  const unknown = ids.length === 0 ? [id] : ids.filter((one) => !byId.has(one));
  if (unknown.length > 0)
    throw new Refusal(404, "unknown-problem", `No problem is called ${listed(unknown)}. It may have cleared.`);
  return ids.flatMap((one) => byId.get(one) ?? []);
}

export type Acknowledgement = { note: string; until?: string; seen?: string };

/** With no acknowledgement, it takes one back. `read` gives the list as it is at that moment. */
export async function setKnown(
  desk: Desk,
  { list, read }: { list: ProblemList; read: () => Problem[] },
  caller: Caller,
  id: string,
  given: Acknowledgement | null,
): Promise<void> {
  const { database, record, settings, clock } = desk.services;
  const action = given ? "ack" : "unack";
  const until = given?.until === undefined ? null : Date.parse(given.until);
  if (until !== null && until <= clock.now()) throw new Refusal(400, "bad-request", `until: ${utc(until)} has passed.`);
  const named = problemsCalled(read(), id);
  const needs = named.flatMap(({ rabbit }) =>
    rabbit ? neededForAction("disable", { name: rabbit, pods: null }, settings) : TO_DISABLE_ANY,
  );
  await authorize(
    desk,
    caller,
    needs,
    named.map(({ rabbit }) => ({ action, rabbit: rabbit ?? "" })),
  );

  const problems = problemsCalled(read(), id);
  const seen = Math.max(
    ...(given?.seen ? [given.seen] : named.map(({ raisedAt }) => raisedAt)).map((time) => Date.parse(time)),
  );
  if (given && problems.some(({ raisedAt }) => Date.parse(raisedAt) > seen))
    throw new Refusal(409, "problem-changed", "It has worsened since you saw it. Look at it again.");
  const implied = !given && problems.find(({ ack }) => ack?.implied);
  if (implied)
    throw new Refusal(409, "taken-out", `It is known because ${implied.rabbit} was taken out, until that is restored.`);
  const ack = given && {
    by: caller.name,
    note: given.note,
    since: isoTime(clock.now()),
    until: until === null ? null : isoTime(until),
  };
  database.transaction(() => {
    for (const problem of problems) {
      const isSame = ack ? dequal({ ...problem.ack, since: ack.since }, ack) : !problem.ack;
      if (isSame) continue;
      list.setAck(problem, ack);
      const message = `${problem.text}.${until === null ? "" : ` Known until ${utc(until)}.`}`;
      record.add({
        ...entryFor(caller, { action, rabbit: problem.rabbit ?? "" }),
        outcome: "done",
        reason: ack?.note,
        message,
      });
    }
  });
}
