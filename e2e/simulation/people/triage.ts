// What people do with the list of problems: acknowledge, note, close and report.
import type { Problem } from "@/lib/model/problems/problem";
import { acknowledge, addNote, close, report, takeBack } from "@/lib/maintenance/problems/acts";
import { isListedAs } from "../checks/fault-words";
import type { History } from "../history";
import { REACTS_WITHIN } from "../checks/holdups";
import { callerFor } from "./people";
import type { Site } from "../site";
import { EPOCH } from "../world/time";

type Deed = "acknowledge" | "take back" | "note" | "close";

export class Triage {
  constructor(private readonly history: History) {}

  /** Does something random with a problem, usually one of this rabbit's, or else reports a new one. */
  anything(site: Site, person: string, rabbit: string) {
    const { dice } = this.history;
    const problems = site.life?.problems;
    const problem = dice.pick((dice.chance(0.7) ? problems?.ofRabbit(rabbit) : problems?.all()) ?? []);
    const deed = dice.weighted<Deed>([
      [5, "acknowledge"],
      [0.5, "take back"],
      [2, "note"],
      [1.5, "close"],
    ]);
    if (problem) this.act(site, person, deed, problem);
    else if (dice.chance(0.15)) this.#report(site, person, rabbit);
  }

  actOnAll(site: Site, deed: Deed, rabbit: string) {
    for (const problem of site.life?.problems.ofRabbit(rabbit) ?? []) this.act(site, "alice", deed, problem);
  }

  act(site: Site, person: string, deed: Deed, { id, code, rabbit, raisedAt }: Problem) {
    const { dice, time, tell, people, checks, world } = this.history;
    const text = `note-${dice.id()}`;
    const until = dice.chance(0.2) ? new Date(EPOCH + site.clockError + time.now + 30_000).toISOString() : undefined;
    tell(`${person} asks ${site.name} to ${deed} ${id}, with "${text}"`);
    people.attempt(site, `${person}'s ${deed}`, async (life) => {
      const acting = { ...life, caller: callerFor(person) };
      if (deed === "acknowledge") await acknowledge(acting, [id], { note: text, until, seen: raisedAt });
      else if (deed === "take back") await takeBack(acting, [id]);
      else await (deed === "note" ? addNote : close)(acting, [id], text);

      if (person === "viewer") checks.fail(10, `The viewer was let ${deed} ${id}.`);
      if (deed === "acknowledge") site.checks.notes.acknowledgedAt.set(id, time.now);
      if (deed !== "take back") site.checks.notes.notes.push({ id, by: person, text });
      // Closing a problem by hand is allowed only while Warren cannot see that the fault is still there.
      const isInSight = world.faults
        .on(rabbit)
        .some(
          (fault) =>
            isListedAs(fault, code) &&
            time.now - (fault.inSightSince ?? Infinity) > REACTS_WITHIN &&
            world.isInPlainSight(rabbit),
        );
      if (deed === "close" && isInSight && site.seesFrom() < time.now)
        checks.fail(10, `${person} was let close ${id}, which is plain to see.`);
    });
  }

  #report(site: Site, person: string, rabbit: string) {
    const { dice, tell, people, checks } = this.history;
    const text = `note-${dice.id()}`;
    tell(`${person} reports "${text}" of ${rabbit} to ${site.name}`);
    people.attempt(site, `${person}'s report`, async (life) => {
      await report({ ...life, caller: callerFor(person) }, rabbit, text);
      if (person === "viewer") checks.fail(10, `The viewer was let report a problem of ${rabbit}.`);
      site.checks.notes.notes.push({ id: `${rabbit}:reported`, by: person, text });
    });
  }
}
