import { groupBy, unique } from "@/lib/common/collections";
import { fluxMayPlace } from "@/lib/maintenance/advice";
import { type Finding, type FindingCode, needsAccepting } from "@/lib/maintenance/findings";
import type { PlanStep } from "@/lib/maintenance/plan";
import { compressHostlist, expandHostlist } from "@/lib/rabbits/hostlist";
import type { DrainPolicy } from "@/lib/rabbits/rabbit";
import { fluxRemedy } from "@/lib/rabbits/remedies";
import { usePushed } from "../live/hooks";
import { Remedy } from "../rabbit/remedy";
import { Checkbox } from "../ui/labelled";
import { Notice } from "../ui/notice";
import { WithLocalTimes } from "../ui/time";
import { Hostlist } from "./hostlist";

type Step = Pick<PlanStep, "name" | "findings"> & { computeHostlist?: string };
type Found = Finding & { name: string };

const foundIn = (steps: Step[], isWanted: (finding: Finding) => boolean): Found[] =>
  steps.flatMap(({ name, findings }) => findings.filter(isWanted).map((finding) => ({ ...finding, name })));

export const codesToAccept = (steps: Step[]) => unique(foundIn(steps, needsAccepting).map(({ code }) => code));

/** A batch gets one Flux command for all its computes, in place of one for each rabbit. */
function notesOn(steps: Step[], policy: DrainPolicy): Found[] {
  const computesWith = (wanted: FindingCode) =>
    steps.flatMap(({ findings, computeHostlist = "" }) =>
      findings.some(({ code }) => code === wanted) ? expandHostlist(computeHostlist) : [],
    );
  const merged: Partial<Record<FindingCode, string>> = {
    "flux-may-place": fluxMayPlace(compressHostlist(computesWith("flux-may-place"))),
    "flux-undrain": fluxRemedy(
      computesWith("flux-undrain").map((name) => ({ name })),
      policy,
    ),
  };
  const notes = foundIn(steps, (finding) => finding.level === "info" && !needsAccepting(finding));
  // Every such preview has these, so they follow what is particular to this one.
  return notes
    .map((note) => ({ ...note, message: merged[note.code] ?? note.message }))
    .sort((a, b) => Number(a.code in merged) - Number(b.code in merged));
}

/** Equal findings are one line, under their hostlist. */
function Lines({ found, named }: { found: Found[]; named: boolean }) {
  return [...groupBy(found, ({ message }) => message)].map(([message, same]) => (
    <span key={message} className="block wrap-anywhere">
      {named && (
        <b>
          <Hostlist of={same} />:{" "}
        </b>
      )}
      {message.includes("run: ") ? <Remedy text={message} /> : <WithLocalTimes text={message} />}
    </span>
  ));
}

type Props = { steps: Step[]; accepted: string[]; onAccept: (codes: string[]) => void };

export function Findings({ steps, accepted, onAccept }: Props) {
  const named = steps.length > 1;
  const blockers = foundIn(steps, ({ level }) => level === "blocker");
  const notes = notesOn(steps, usePushed("overview").policy);
  return (
    <div className="space-y-2 empty:hidden">
      {blockers.length > 0 && (
        <Notice tone="bad">
          <b className="block">{named ? "Blocked, and left as they are" : "Blocked"}</b>
          <Lines found={blockers} named={named} />
        </Notice>
      )}
      {[...groupBy(foundIn(steps, needsAccepting), ({ code }) => code)].map(([code, found]) => (
        <Notice key={code} tone="warn">
          <Checkbox
            checked={accepted.includes(code)}
            onChange={(on) => onAccept(on ? [...accepted, code] : accepted.filter((other) => other !== code))}
          >
            <Lines found={found} named={named} />
            <b>I accept this.</b>
          </Checkbox>
        </Notice>
      ))}
      {notes.length > 0 && (
        <Notice tone="held">
          <div className="space-y-1">
            <Lines found={notes} named={named} />
          </div>
        </Notice>
      )}
    </div>
  );
}
