import { memo } from "react";
import { usePushed } from "../live/hooks";
import { Button } from "../ui/button";
import { ShortList } from "../ui/short-list";
import { Empty, Panel } from "../ui/panel";
import { ProblemLine } from "./problem-line";

const [USUALLY_SHOWN, MOST_SHOWN] = [5, 10];

/** What was raised after `newSince` is marked. The list grows to show what is urgent or new. */
export const AttentionList = memo(function AttentionList({
  newSince,
  onSeen,
}: {
  newSince: string | null;
  onSeen: () => void;
}) {
  const { ready, unreadable, problems } = usePushed("overview");
  const isNew = ({ raisedAt }: { raisedAt: string }) => newSince !== null && raisedAt > newSince;
  const open = problems.filter(({ ack }) => !ack);
  const pressing = open.filter((one) => one.urgent || isNew(one)).length;
  const known = problems.filter(({ ack }) => ack);
  const seen = open.some(isNew) && (
    <Button look="quiet" onClick={onSeen}>
      Mark as seen
    </Button>
  );
  return (
    <div className="space-y-1.5">
      {open.length > 0 ? (
        <ShortList
          title="Needs attention"
          aside={seen}
          lines={open.map((one) => (
            <ProblemLine key={one.id} problem={one} isNew={isNew(one)} />
          ))}
          atFirst={Math.min(MOST_SHOWN, Math.max(USUALLY_SHOWN, pressing))}
        />
      ) : (
        <Panel title="Needs attention">
          <Empty>
            {ready && unreadable.length === 0
              ? "Nothing needs attention."
              : "Nothing needs attention in the part that Warren has read."}
          </Empty>
        </Panel>
      )}
      {known.length > 0 && (
        <details aria-label="Known">
          <summary className="cursor-pointer text-muted">Known ({known.length})</summary>
          <ul className="panel mt-1.5 divide-y">
            {known.map((one) => (
              <ProblemLine key={one.id} problem={one} />
            ))}
          </ul>
        </details>
      )}
    </div>
  );
});
