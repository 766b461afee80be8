// Check 9, on the rules for Node conditions: that a rule acts only when it may, and that it does act.
import { isUnfinished } from "@/lib/maintenance/actions/progress";
import type { Step } from "@/lib/maintenance/operations/operation";
import type { History } from "../history";
import { REACTS_WITHIN } from "./holdups";
import type { Site } from "../site";
import { EPOCH } from "../world/time";
import type { Spell } from "../world/world";

/** Values of `--on-condition`. What each means is written out, so that the check does not rely on Warren's parser. */
export const RULES = [
  { text: "Hot", condition: "hot", lastsFor: 0 },
  { text: "Hot=True,8s", condition: "hot", lastsFor: 8000 },
  { text: "Ready=Unknown,2s", condition: "unreachable", lastsFor: 2000 },
] as const;

/** The spell's start as the Node states it: Kubernetes rounds a condition's time down to the second. */
const stated = ({ from }: Spell) => from - (from % 1000);

export class RuleChecks {
  readonly paused = new Set<Site>();
  readonly #actedOn = new Map<Spell, Set<Site>>();

  constructor(private readonly history: History) {}

  #spellsOf(rabbit: string) {
    const { world, rule } = this.history;
    return world.spells.filter((spell) => spell.rabbit === rabbit && spell.condition === rule?.condition);
  }

  stepBegan(site: Site, { rabbit, operation, occurrence }: Step) {
    const { world, time, checks, rule } = this.history;
    if (operation.request.source !== "rule" || !rule) return;
    const fail = (words: string) => checks.fail(9, `The rule ${rule.text} took on ${rabbit} ${words}.`);
    if (this.paused.has(site)) fail("while the rules were paused");
    // A delayed watch excuses acting on a condition that has just ended.
    const spells = this.#spellsOf(rabbit).filter(
      (spell) =>
        EPOCH + stated(spell) === Date.parse(occurrence?.since ?? "") &&
        site.holdups.watchedFor(spell.until ?? time.now) <= REACTS_WITHIN,
    );
    const spell = spells.find((one) => !this.#actedOn.get(one)?.has(site));
    if (!spell) return fail(spells.length > 0 ? "twice for one occurrence" : "without its condition");
    this.#actedOn.set(spell, new Set(this.#actedOn.get(spell)).add(site));
    const held = time.now + site.clockError - stated(spell);
    if (held < rule.lastsFor) fail(`after only ${held} ms`);
    const { enabledAt } = world.pastOf(rabbit);
    // Excused if a restart or a holdup may have hidden that the enable came after the condition began.
    const sawBoth = (site.life?.startedAt ?? 0) < spell.from && !site.holdups.anySince(spell.from);
    if (sawBoth && enabledAt > spell.from + REACTS_WITHIN && time.now > enabledAt + REACTS_WITHIN)
      fail("after someone had put it back");
  }

  sent(site: Site, { rabbit, operation }: Step, what: string) {
    const takesOut = what === "disable" || what === "drain";
    // Excuse: backing a half-done drain out of a job's way needs a disable, and cannot wait for the pause to end.
    const makesWay = what === "disable" && this.history.world.hasDrain(rabbit);
    if (operation.request.source === "rule" && takesOut && !makesWay && this.paused.has(site))
      this.history.checks.fail(9, `A rule sent ${what} for ${rabbit} while the rules were paused.`);
  }

  /** By now the rule must have acted on every rabbit that has the condition and that nobody has dealt with. */
  atRest(site: Site) {
    const { world, time, checks, rule } = this.history;
    if (!rule || this.paused.has(site)) return;
    const { operations } = site.life ?? {};
    for (const name of world.names) {
      // Two spells that began in the same second look like one to Warren, so they are not judged.
      const [spell, ...twins] = this.#spellsOf(name).filter((one, _, all) => stated(one) === stated(all.at(-1)));
      if (!spell || twins.length > 0 || spell.until !== null || this.#actedOn.get(spell)?.has(site)) continue;
      const isDue = time.now + site.clockError - spell.from > rule.lastsFor + 61_000;
      const isDealtWith = world.isHeld(name) || operations?.activeOn(name).some(isUnfinished);
      // A request to put the rabbit back overrules the rule, even a restore that found nothing to do.
      const wasAskedBack = site.database.all(
        "SELECT 1 FROM audit WHERE rabbit = ? AND action IN ('enable', 'undrain', 'restore')",
        [name],
      );
      if (isDue && !isDealtWith && wasAskedBack.length === 0)
        checks.fail(9, `The rule ${rule.text} never took on ${name}.`);
    }
  }
}
