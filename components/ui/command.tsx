import clsx from "clsx";
import { CircleCheck, OctagonAlert, OctagonX, TriangleAlert } from "lucide-react";
import { type Cost, COST_WORDS } from "@/lib/model/jobs/costs";
import { Badge, type BadgeStyle } from "./badge";
import { CopyButton } from "./controls/copy-button";

const COST_LOOKS: Record<Cost, BadgeStyle> = {
  nothing: { tone: "good", Icon: CircleCheck },
  nodes: { tone: "warn", Icon: TriangleAlert },
  job: { tone: "bad", Icon: OctagonX },
  work: { tone: "bad", Icon: OctagonX },
  data: { tone: "bad", Icon: OctagonAlert },
};

export const CostBadge = ({ cost }: { cost: Cost }) => <Badge {...COST_LOOKS[cost]}>{COST_WORDS[cost]}</Badge>;

/**
 * A command to copy. If running it loses something, the warning is inside its frame, so that nobody sees it without
 * that.
 */
export function Command({ text, cost }: { text: string; cost?: Cost | null }) {
  const costs = cost && cost !== "nothing" ? cost : null;
  const warningFrame = costs === "nodes" ? "border-warn bg-warn-tint" : "border-bad bg-bad-tint";
  const frame = costs ? warningFrame : "border-transparent bg-well";
  return (
    <span className={clsx("flex w-fit max-w-full items-start gap-x-3 rounded-md border pl-2 max-sm:flex-wrap", frame)}>
      {costs && (
        <span className="flex py-1.5">
          <CostBadge cost={costs} />
        </span>
      )}
      <span className="flex min-w-0 items-start">
        <code className="min-w-0 py-1.5 text-xs leading-5 text-ink">{text}</code>
        <CopyButton label="Copy" text={() => text} />
      </span>
    </span>
  );
}
