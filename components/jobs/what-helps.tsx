import type { JobAdvice } from "@/lib/record/jobs/advice/advice";
import { Command, CostBadge } from "@/components/ui/command";
import { Panel } from "@/components/ui/panel";
import { Prose } from "@/components/ui/text/prose";

/**
 * What following the advice loses. Left out for a command that loses something, since `Command` then shows the badge.
 */
const Cost = ({ cost, command }: JobAdvice) => cost && (cost === "nothing" || !command) && <CostBadge cost={cost} />;

export const WhatHelps = ({ advice }: { advice: JobAdvice[] }) => (
  <Panel title="What helps" subtitle={`${advice.length > 1 ? "In this order. " : ""}Warren runs none of it.`}>
    <ol className="panel divide-y">
      {advice.map((piece, at) => (
        <li key={piece.text} className="flex gap-3 px-4 py-2.5">
          {advice.length > 1 && (
            <span
              aria-hidden
              className="grid size-5 shrink-0 place-items-center rounded-full bg-well text-xs font-semibold"
            >
              {at + 1}
            </span>
          )}
          <div className="flex min-w-0 flex-col items-start gap-1.5">
            <Cost {...piece} />
            <p className="max-w-4xl">
              <Prose text={piece.text} />
            </p>
            {piece.command && <Command text={piece.command} cost={piece.cost} />}
          </div>
        </li>
      ))}
    </ol>
  </Panel>
);
