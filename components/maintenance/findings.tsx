// Draws what the guards say of a plan: blockers, warnings that must each be accepted, and findings that only inform.
import { Info } from "lucide-react";
import { type ReactNode, useState } from "react";
import { groupBy, unique } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import { findingsOfBatch, type StepFindings as Step } from "@/lib/maintenance/planning/batch-findings";
import { type Finding, isWarning, mustBeSeen } from "@/lib/maintenance/actions/guards/findings";
import { Remedy } from "@/components/rabbit/remedy";
import { Checkbox } from "@/components/ui/controls/labelled";
import { Notice } from "@/components/ui/notice";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Prose } from "@/components/ui/text/prose";

type Found = Finding & { name: string };

/** Beyond this many lines, blockers and warnings scroll, and findings that only inform are folded behind a button. */
const MOST_LINES = 4;

const foundIn = (steps: Step[], isWanted: (finding: Finding) => boolean): Found[] =>
  steps.flatMap(({ name, findings }) => findings.filter(isWanted).map((finding) => ({ ...finding, name })));

export const codesToAccept = (steps: Step[]) => unique(foundIn(steps, isWarning).map(({ code }) => code));

/** Equal findings are one line. */
const linesOf = (found: Found[]) => [...groupBy(found, ({ message }) => message).values()];

/** Each line begins with its rabbits, unless it applies to all of the plan's. `among` is how many the plan has. */
function Lines({ lines, among }: { lines: Found[][]; among: number }) {
  return lines.map((same) => {
    const { message = "", command } = same[0] ?? {};
    return (
      <span key={message} className="block">
        {unique(same.map(({ name }) => name)).length < among && (
          <b className="font-semibold">
            <Hostlist of={same} />:{" "}
          </b>
        )}
        {command ? <Remedy text={message} command={command} /> : <Prose text={message} />}
      </span>
    );
  });
}

/** Puts a long list of findings into a scrolling box, so that it cannot push the next warning out of sight. */
function Bounded({ found, children }: { found: Found[]; children: ReactNode }) {
  if (linesOf(found).length <= MOST_LINES) return children;
  return (
    <>
      <b className="block font-semibold">On {plural(unique(found.map(({ name }) => name)).length, "rabbit")}:</b>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it must scroll by keyboard */}
      <span tabIndex={0} className="block max-h-22 overflow-y-auto">
        {children}
      </span>
    </>
  );
}

/**
 * The findings that only inform. Those that the requester must see before anything is written are never folded away.
 */
function Remarks({ steps }: { steps: Step[] }) {
  const [isWhole, setWhole] = useState(false);
  const lines = linesOf(findingsOfBatch(steps).filter(({ level, routine }) => level === "info" && !routine));
  const needed = lines.filter((same) => same.some(mustBeSeen));
  const others = lines.filter((same) => !same.some(mustBeSeen));
  // "Nothing to do" findings go last, since they matter least.
  others.sort((a, b) => Number(a[0]?.code === "nothing-to-do") - Number(b[0]?.code === "nothing-to-do"));
  const shown = isWhole || others.length <= MOST_LINES ? others : others.slice(0, MOST_LINES - 1);
  if (lines.length === 0) return null;
  return (
    <div className="flex gap-2 px-3">
      <Info aria-hidden className="mt-0.5 size-4 shrink-0 text-held" />
      <div className="min-w-0 grow space-y-1">
        <Bounded found={needed.flat()}>
          <Lines lines={needed} among={steps.length} />
        </Bounded>
        <Lines lines={shown} among={steps.length} />
        {shown.length < others.length && (
          <button type="button" className="link min-h-6" onClick={() => setWhole(true)}>
            Show {plural(others.length - shown.length, "more note")}
          </button>
        )}
      </div>
    </div>
  );
}

export const RoutineFindings = ({ steps }: { steps: Step[] }) => (
  <div className="space-y-1 empty:hidden">
    <Lines lines={linesOf(findingsOfBatch(steps).filter(({ routine }) => routine))} among={steps.length} />
  </div>
);

type Props = { steps: Step[]; accepted: string[]; onAccept: (codes: string[]) => void };

/**
 * Every blocker and warning, and the findings that only inform, except for routine ones. `accepted` holds warnings'
 * codes.
 */
export function Findings({ steps, accepted, onAccept }: Props) {
  const blockers = foundIn(steps, ({ level }) => level === "blocker");
  const warnings = [...groupBy(foundIn(steps, isWarning), ({ code }) => code)];
  const draw = (found: Found[]) => (
    <Bounded found={found}>
      <Lines lines={linesOf(found)} among={steps.length} />
    </Bounded>
  );
  return (
    <div className="space-y-3 empty:hidden">
      {blockers.length > 0 && (
        <Notice tone="bad">
          <b className="block">{steps.length > 1 ? "Blocked, and left as they are" : "Blocked"}</b>
          {draw(blockers)}
        </Notice>
      )}
      {warnings.length > 0 && (
        <fieldset aria-label="Warnings" className="min-w-0 space-y-2 rounded-lg bg-warn-tint px-3 py-2.5">
          {warnings.map(([code, found]) => (
            <Checkbox
              key={code}
              checked={accepted.includes(code)}
              onChange={(on) => onAccept(on ? [...accepted, code] : accepted.filter((other) => other !== code))}
            >
              <span className="sr-only">I accept this warning: </span>
              {draw(found)}
            </Checkbox>
          ))}
        </fieldset>
      )}
      <Remarks steps={steps} />
    </div>
  );
}
