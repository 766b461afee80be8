// Gets a person's consent to a change: by asking at the terminal, or in advance from --yes and --accept.
import type { Command } from "commander";
import { present, unique } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import { type Finding, isWarning, LEFT_OUT_FOR } from "@/lib/maintenance/actions/guards/findings";
import { collected } from "@/lib/client/command";
import { Stop } from "@/lib/client/exit";
import { ask, canAsk } from "@/lib/client/output/terminal";

export type Consenting = { yes?: boolean; accept?: string[]; dryRun?: boolean };

export const withConsent = (command: Command) =>
  command
    .option("-y, --yes", "confirm without asking; it accepts no warning")
    .option("--dry-run", "only show the preview");

export const ACCEPT_OPTION = [
  "--accept <CODE>",
  "accept the warning with this code; may be repeated",
  collected,
] as const;

/** The codes of the warnings among the findings. Each must be accepted. */
export const codesIn = (findings: Finding[]) => unique(findings.filter(isWarning).map(({ code }) => code));

export const mayAsk = ({ yes }: Consenting) => !yes && canAsk();
export const saysYes = async (question: string) => /^y(es)?$/i.test(await ask(`${question} [y/N]`));

const declined = () => new Stop("failed", "Nothing was changed.");

/** `typed` is a text that the person must type to confirm. `safer` is a sentence on what to do instead of accepting. */
type Terms = { typed?: string | null; safer?: string };

export function howToSkip(codes: string[]): string | undefined {
  const skips = LEFT_OUT_FOR.flatMap((code) => (codes.includes(code) ? `--skip ${code}` : []));
  return skips.length > 0 ? `To leave those rabbits out, add ${skips.join(" ")}.` : undefined;
}

/** Resolves once each warning code is accepted and the change is confirmed. Otherwise it throws a `Stop`. */
export async function obtainConsent(options: Consenting, codes: string[], { typed = null, safer }: Terms = {}) {
  const unaccepted = codes.filter((code) => !options.accept?.includes(code));
  if (!mayAsk(options)) {
    const lacking = [...(options.yes ? [] : ["--yes"]), ...unaccepted.map((code) => `--accept ${code}`)];
    const sentences = ["Nothing was changed.", unaccepted.length > 0 && safer, `To go ahead, add ${lacking.join(" ")}`];
    if (lacking.length > 0) throw new Stop("refused", present(sentences).join(" "));
    return;
  }
  if (unaccepted.length > 0 && !(await saysYes(`Accept ${listed(unaccepted, 10)}?`))) throw declined();
  if (typed === null) {
    if (!(await saysYes("Go ahead?"))) throw declined();
    return;
  }
  const { confirms } = await import("@/lib/maintenance/actions/actions");
  if (!confirms(await ask(`Type "${typed}" to confirm:`), typed)) throw declined();
}
