import { Power } from "lucide-react";
import { groupBy } from "@/lib/common/collections";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { useIsLive, usePushed } from "@/components/live/hooks";
import { CopyButton } from "@/components/ui/controls/copy-button";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Empty, Panel } from "@/components/ui/panel";
import { TONES } from "@/components/ui/tones";

const TITLE = "Safe to power off";

export function SafeToPowerOff() {
  const safe = usePushed("rows").filter(({ powerOff }) => powerOff !== null);
  const live = useIsLive();
  if (live && safe.length === 0) return null;
  return (
    <Panel title={TITLE}>
      {live ? (
        <ul className="panel divide-y">
          {[...groupBy(safe, ({ powerOff }) => powerOff)].map(([verdict, rows]) => (
            <li key={verdict} className="flex flex-wrap items-center gap-x-3 py-1 pr-1 pl-4">
              <Power aria-hidden className={`size-3.5 ${verdict === TITLE ? TONES.good : TONES.warn}`} />
              <div className="min-w-0 grow basis-40">
                <Hostlist link of={rows} /> {verdict !== TITLE && `${verdict}.`}
              </div>
              <CopyButton label="Copy hostlist" text={() => compressHostlist(rows.map(({ name }) => name))} />
            </li>
          ))}
        </ul>
      ) : (
        <Empty>Unknown while the view is stale.</Empty>
      )}
    </Panel>
  );
}
