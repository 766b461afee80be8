// The connection from an agent (a worker or a reporter) to Warren. A call or its reply can be lost, and a crash of
// Warren fails every call in progress.
import type { History } from "../history";
import type { Life, Site } from "../site";

export class Unanswered extends Error {}

export function callWarren<Reply>(history: History, site: Site, call: (to: Life) => Promise<Reply>) {
  const { dice, director } = history;
  const { life } = site;
  const loses = () => director.isFaulty && !director.calm && dice.chance(0.08);
  return new Promise<Reply>((resolve, reject) => {
    const fail = () => reject(new Unanswered());
    if (!life || loses()) return fail();
    site.onCrash.add(fail);
    call(life)
      .then((reply) => (loses() ? fail() : resolve(reply)), reject)
      .finally(() => site.onCrash.delete(fail));
  });
}

/** An agent's main loop: runs `turn` for as long as `lives` says so, and pauses after a refusal or a lost call. */
export async function keepTurning(history: History, site: Site, lives: () => boolean, turn: () => Promise<unknown>) {
  const { time, checks } = history;
  const rest = (milliseconds: number) => new Promise<void>((resolve) => time.after(milliseconds, resolve));
  while (lives()) {
    await turn().then(
      () => rest(1),
      (error) => {
        if (!(error instanceof Unanswered) && !error.status) checks.fail(6, `An agent's turn threw ${error.stack}`);
        return rest(Math.max(1000, site.staysDownUntil - time.now));
      },
    );
  }
}
