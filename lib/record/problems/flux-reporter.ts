import type { FluxReports } from "@/lib/record/jobs/flux/flux-reports";
import type { ProblemStore } from "@/lib/store/problem-store";
import { idOf } from "@/lib/model/problems/problem";
import type { Marks } from "./marks";

const SILENCE = idOf("warren", "flux-silent");

/**
 * Remembers across restarts that the site has a Flux reporter. Otherwise a restart while the reporter is away would
 * make the site look like one that never had any, and its silence would be no problem. A person who closes that problem
 * says that the reporter is gone for good.
 */
export function followFluxReporter(flux: FluxReports, problems: ProblemStore, marks: Marks): void {
  const silence = problems.get(SILENCE);
  if (silence) flux.resumeSilence(Date.parse(silence.began ?? silence.since));
  else if (marks.get("fluxReports")) flux.expectReport();
  flux.on("report", () => {
    if (flux.view) marks.set("fluxReports", true);
  });
  problems.on("changed", ({ id, closed }) => {
    if (id !== SILENCE || !closed?.by) return;
    flux.resumeSilence(null);
    marks.set("fluxReports", false);
  });
}
