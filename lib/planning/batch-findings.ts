// How the findings of many rabbits are shown together, in the dialog and in the client.
import { compressHostlist, expandHostlist } from "@/lib/model/hostlists/hostlist";
import { fluxAfterReturn, fluxMayPlace } from "@/lib/model/problems/remedies";
import type { Finding, FindingCode } from "@/lib/actions/findings";

/** The advice that ends in a Flux command for a rabbit's computes. */
export const FLUX_ADVICE: Partial<Record<FindingCode, (computes: string) => string>> = {
  "flux-may-place": fluxMayPlace,
  "flux-undrain": fluxAfterReturn,
};

export type StepFindings = { name: string; findings: Finding[]; computeHostlist?: string };

/** Every finding with its rabbit's name. A batch gets one Flux command for all its computes, not one for each rabbit. */
export function findingsOfBatch(steps: StepFindings[]): (Finding & { name: string })[] {
  const computesWith = (wanted: string) =>
    steps.flatMap(({ findings, computeHostlist = "" }) =>
      findings.some(({ code }) => code === wanted) ? expandHostlist(computeHostlist) : [],
    );
  const shared = new Map(
    Object.entries(FLUX_ADVICE).map(([code, words]) => [code, words(compressHostlist(computesWith(code)))]),
  );
  return steps.flatMap(({ name, findings }) =>
    findings.map((finding) => ({ ...finding, name, message: shared.get(finding.code) ?? finding.message })),
  );
}
