// How the findings of many rabbits are shown together, in the dialog and in the client.
import { aboutComputes, FLUX_ADVICE_CODES } from "@/lib/maintenance/actions/guards/advice";
import type { Finding } from "@/lib/maintenance/actions/guards/findings";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";

export type StepFindings = { name: string; findings: Finding[] };

/**
 * Every finding, with its rabbit's name. Advice that ends in a Flux command is rewritten to name the computes of the
 * whole batch, so that there is one command to run and not one for each rabbit.
 */
export function findingsOfBatch(steps: StepFindings[]): (Finding & { name: string })[] {
  const all = steps.flatMap(({ name, findings }) => findings.map((finding) => ({ ...finding, name })));
  const computesWith = (wanted: string) =>
    all.flatMap(({ code, computes = "" }) => (code === wanted ? expandHostlist(computes) : []));
  const shared = new Map<string, Finding | false>(
    FLUX_ADVICE_CODES.map((code) => [code, aboutComputes(code, computesWith(code))]),
  );
  return all.map((finding) => ({ ...finding, ...shared.get(finding.code) }));
}
