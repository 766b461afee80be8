import type { ReactNode } from "react";
import { plural } from "@/lib/common/words";
import { Time } from "@/components/ui/text/time";
import type { Terms } from "./terms";

/** A term that was not given is undefined in a request, and null in a reply. */
type Given = { [Name in keyof Terms]?: Terms[Name] | null };

export const hasTerms = ({ notBefore, window, dueBy, atOnce }: Given) =>
  Boolean(notBefore ?? window ?? dueBy ?? atOnce);

export const Term = ({ label, children }: { label: string; children: ReactNode }) => (
  <div className="min-w-0">
    <dt className="inline text-muted">{label}</dt> <dd className="inline">{children}</dd>
  </div>
);

/** When a request runs and how, each as a word and a value. `children` are further `Term`s. */
export function TermsLine({ terms, children }: { terms: Given; children?: ReactNode }) {
  const { notBefore, window, dueBy, atOnce, firstWave } = terms;
  const { run, workEnds, expectFirmware, expectReboot, healthyFor, stopAfter } = terms;
  return (
    <dl className="flex flex-wrap gap-x-5 gap-y-0.5 empty:hidden">
      {notBefore && (
        <Term label="Starts">
          <Time at={notBefore} />
        </Term>
      )}
      {dueBy && (
        <Term label="Due">
          <Time at={dueBy} />
        </Term>
      )}
      {children}
      {window && <Term label="Only during">{window}</Term>}
      {atOnce && (
        <Term label="At once">
          {atOnce}
          {firstWave && atOnce > 1 && `, ${firstWave < atOnce ? "after" : "with"} a first wave of ${firstWave}`}
        </Term>
      )}
      {run && <Term label="A worker runs">{run}</Term>}
      {workEnds && !run && <Term label="Work ends">{workEnds === "reboot" ? "at a reboot" : "when reported"}</Term>}
      {expectFirmware && <Term label="Firmware">{expectFirmware}</Term>}
      {healthyFor && (
        <Term label="Stays well for">
          {healthyFor}
          {expectReboot && workEnds !== "reboot" && ", after a power cycle"}
        </Term>
      )}
      {stopAfter && <Term label="Pauses after">{plural(stopAfter, "failure")}</Term>}
    </dl>
  );
}
