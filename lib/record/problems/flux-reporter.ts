import type { FluxReports } from "@/lib/record/jobs/flux/flux-reports";
import type { ProblemStore } from "@/lib/store/problem-store";
import { idOf } from "@/lib/model/problems/problem";
import type { Marks } from "./marks";

const SILENCE = idOf("warren", "flux-silent");

/** A restart must not make a site whose reporter is away look like one that never had one. Closing the problem does. */
export function followFluxReporter(flux: FluxReports, problems: ProblemStore, marks: Marks): void {
  const silence = problems.get(SILENCE);
  if (silence) flux.resumeSilence(Date.parse(silence.began ?? silence.since));
  else if (marks.get("fluxReports")) flux.expectReport();
  flux.on("report", () => flux.view && marks.set("fluxReports", true));
  problems.on("changed", ({ id, closed }) => {
    if (id !== SILENCE || !closed?.by) return;
    flux.resumeSilence(null);
    marks.set("fluxReports", false);
  });
}
