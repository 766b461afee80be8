import { groupBy, unique } from "@/lib/common/collections";
import type { Finding } from "@/lib/maintenance/findings";
import type { PlanStep } from "@/lib/maintenance/plan";
import { compressHostlist } from "@/lib/rabbits/hostlist";
import { Checkbox } from "../ui/labelled";
import { Notice } from "../ui/notice";

type Step = Pick<PlanStep, "name" | "findings">;
type Found = Finding & { name: string };

const ofLevel = (steps: Step[], wanted: Finding["level"]): Found[] =>
  steps.flatMap(({ name, findings }) =>
    findings.filter(({ level }) => level === wanted).map((finding) => ({ ...finding, name })),
  );

export const warningCodes = (steps: Step[]) => unique(ofLevel(steps, "warning").map(({ code }) => code));

/** Equal findings are one line, under their hostlist. */
function Lines({ found, named }: { found: Found[]; named: boolean }) {
  return [...groupBy(found, ({ message }) => message)].map(([message, same]) => (
    <span key={message} className="block wrap-anywhere">
      {named && <b>{compressHostlist(same.map(({ name }) => name))}: </b>}
      {message}
    </span>
  ));
}

type Props = { steps: Step[]; accepted: string[]; onAccept: (codes: string[]) => void };

export function Findings({ steps, accepted, onAccept }: Props) {
  const named = steps.length > 1;
  const blockers = ofLevel(steps, "blocker");
  const notes = ofLevel(steps, "info");
  return (
    <div className="space-y-2 empty:hidden">
      {blockers.length > 0 && (
        <Notice tone="bad">
          <b className="block">{named ? "Blocked, and left as they are" : "Blocked"}</b>
          <Lines found={blockers} named={named} />
        </Notice>
      )}
      {[...groupBy(ofLevel(steps, "warning"), ({ code }) => code)].map(([code, found]) => (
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
