// Nothing changes without a person's word: typed at a terminal, or given ahead with --yes and --accept.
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

export const codesIn = (findings: Finding[]) => unique(findings.filter(isWarning).map(({ code }) => code));

export const mayAsk = ({ yes }: Consenting) => !yes && canAsk();
export const saysYes = async (question: string) => /^y(es)?$/i.test(await ask(`${question} [y/N]`));

const declined = () => new Stop("failed", "Nothing was changed.");

/** `typed` is a text that a person must type. `safer` is a sentence on what to do in place of accepting. */
type Terms = { typed?: string | null; safer?: string };

export function howToSkip(codes: string[]): string | undefined {
  const skips = LEFT_OUT_FOR.flatMap((code) => (codes.includes(code) ? `--skip ${code}` : []));
  return skips.length > 0 ? `To leave those rabbits out, add ${skips.join(" ")}.` : undefined;
}

/** Resolves once each code is accepted and the whole is confirmed. */
export async function obtainConsent(options: Consenting, codes: string[], { typed = null, safer }: Terms = {}) {
  const open = codes.filter((code) => !options.accept?.includes(code));
  if (!mayAsk(options)) {
    const lacking = [...(options.yes ? [] : ["--yes"]), ...open.map((code) => `--accept ${code}`)];
    const sentences = ["Nothing was changed.", open.length > 0 && safer, `To go ahead, add ${lacking.join(" ")}`];
    if (lacking.length > 0) throw new Stop("refused", present(sentences).join(" "));
    return;
  }
  if (open.length > 0 && !(await saysYes(`Accept ${listed(open, 10)}?`))) throw declined();
  if (typed === null) {
    if (!(await saysYes("Go ahead?"))) throw declined();
    return;
  }
  const { confirms } = await import("@/lib/maintenance/actions/actions");
  if (!confirms(await ask(`Type "${typed}" to confirm:`), typed)) throw declined();
}
