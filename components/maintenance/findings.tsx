import { groupBy, unique } from "@/lib/common/collections";
import { findingsOfBatch, type StepFindings as Step } from "@/lib/planning/batch-findings";
import { type Finding, isWarning } from "@/lib/actions/findings";
import { Remedy } from "../rabbit/remedy";
import { Checkbox } from "../ui/labelled";
import { Notice } from "../ui/notice";
import { Hostlist } from "../ui/hostlist";
import { Prose } from "../ui/prose";

type Found = Finding & { name: string };

const foundIn = (steps: Step[], isWanted: (finding: Finding) => boolean): Found[] =>
  steps.flatMap(({ name, findings }) => findings.filter(isWanted).map((finding) => ({ ...finding, name })));

export const codesToAccept = (steps: Step[]) => unique(foundIn(steps, isWarning).map(({ code }) => code));

/** Nearly every preview has the Flux advice, so it follows what is particular to this one. */
const notesOn = (steps: Step[]): Found[] =>
  findingsOfBatch(steps)
    .filter((finding) => finding.level === "info")
    .sort((a, b) => Number(Boolean(a.computes)) - Number(Boolean(b.computes)));

/** Equal findings are one line, under their hostlist. */
function Lines({ found, named }: { found: Found[]; named: boolean }) {
  return [...groupBy(found, ({ message }) => message)].map(([message, same]) => (
    <span key={message} className="block">
      {named && (
        <b>
          <Hostlist of={same} />:{" "}
        </b>
      )}
      {same[0]?.command ? <Remedy text={message} command={same[0].command} /> : <Prose text={message} />}
    </span>
  ));
}

type Props = { steps: Step[]; accepted: string[]; onAccept: (codes: string[]) => void };

export function Findings({ steps, accepted, onAccept }: Props) {
  const named = steps.length > 1;
  const blockers = foundIn(steps, ({ level }) => level === "blocker");
  const isRare = ({ code }: Found) => code === "flux-may-place";
  const [notes, rare] = [notesOn(steps).filter((note) => !isRare(note)), notesOn(steps).filter(isRare)];
  return (
    <div className="space-y-2 empty:hidden">
      {blockers.length > 0 && (
        <Notice tone="bad">
          <b className="block">{named ? "Blocked, and left as they are" : "Blocked"}</b>
          <Lines found={blockers} named={named} />
        </Notice>
      )}
      {[...groupBy(foundIn(steps, isWarning), ({ code }) => code)].map(([code, found]) => (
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
      {rare.length > 0 && (
        <details className="space-y-1">
          <summary className="cursor-pointer text-muted">Jobs that need no storage here can still land</summary>
          <Lines found={rare} named={named} />
        </details>
      )}
    </div>
  );
}
