// How a guard is defined. A guard looks for one thing that can stand in an action's way, and reports it as a finding.
// It can see only the parts of the rabbit that it declares in `reads`, and exactly those are read fresh before a write.
// An action's descriptor lists its guards.
import { listed } from "@/lib/common/words";
import type { Part } from "@/lib/model/rabbits/rabbit";
import { blocker, type Finding, type FindingCode, info, warning } from "./findings";
import type { Situation, Stage } from "@/lib/maintenance/actions/situation";

/**
 * A guard's kind gives the level of its finding, and what that does to a confirmed step:
 * - "fails", "cancels" and "waits" are blockers. The step fails, is cancelled, or waits until the blocker is gone.
 * - "warning" must be accepted, so the step stops and asks a person.
 * - "shown" only informs in a preview. But the step stops and asks if a subject turns up that the preview lacked.
 * The last two kinds are checked only while the action has stages left.
 */
const KINDS = { fails: blocker, cancels: blocker, waits: blocker, warning, shown: info };

/**
 * A finding about subjects, such as jobs. `names` maps each subject's id to the name that people know it by, and
 * `sentence` builds the message from the list of those names.
 */
type About = { names: Map<string, string>; sentence: (list: string) => string };

/** The message names every subject, as each must be accepted. Those that are not in `seen` come first. */
function wordsFor({ names, sentence }: About, code: FindingCode, seen: Finding[] = []): string {
  const known = new Set(seen.filter((found) => found.code === code).flatMap(({ subjects = [] }) => subjects));
  const added = [...names].flatMap(([subject, name]) => (known.has(subject) ? [] : name));
  const old = [...names].flatMap(([subject, name]) => (known.has(subject) ? name : []));
  const marked = old.length > 0 ? added.map((name) => `${name} (new)`) : added;
  return sentence(listed([...marked, ...old], Infinity));
}

type Definition<Reads extends Part> = {
  code: FindingCode;
  kind: keyof typeof KINDS;
  reads: Reads[];
  /** Gives the finding's message, a message with subjects (see `about`), or false if there is nothing to say. */
  check(situation: Situation<Reads>, stages: Stage[]): string | About | false;
};

export type Guard = Pick<Definition<Part>, "kind" | "reads"> & {
  find(situation: Situation, stages: Stage[]): Finding | null;
};

export function guard<Reads extends Part = never>(definition: Definition<Reads>): Guard {
  const { code, kind, reads } = definition;
  return {
    kind,
    reads,
    find(situation, stages) {
      if (stages.length === 0 && KINDS[kind] !== blocker) return null;
      const found = definition.check(situation, stages);
      if (!found) return null;
      if (typeof found === "string") return KINDS[kind](code, found);
      return KINDS[kind](code, wordsFor(found, code, situation.seen), [...found.names.keys()]);
    },
  };
}

/** What a guard's `check` returns for a finding about these subjects. False if there are none. */
export const about = (named: (readonly [subject: string, name: string])[], sentence: About["sentence"]) =>
  named.length > 0 && { names: new Map(named), sentence };
