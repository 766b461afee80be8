import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { plural } from "@/lib/common/words";
import { availabilityText } from "@/lib/record/history/figures";
import { read, withQuery } from "@/components/live/api";
import { Link } from "@/components/ui/controls/link";
import { Failure } from "@/components/ui/notice";
import { Panel, PanelBody } from "@/components/ui/panel";
import { OutageList } from "./outage-list";
import { TimelineLegend, TimelineStrip } from "./timeline-strip";

const PERIODS = { "24 hours": 1, "7 days": 7, "30 days": 30, year: 365 };
type PeriodName = keyof typeof PERIODS;

export function RabbitHistory({ name }: { name: string }) {
  const [period, setPeriod] = useState<PeriodName>("30 days");
  const [isOpen, setOpen] = useState(false);
  const since = () => new Date(Date.now() - PERIODS[period] * 86_400_000).toISOString();
  const { data, error } = useQuery({
    // The live cache refetches every key that begins with "fetched", "rabbit" and a name when that rabbit changes.
    queryKey: ["fetched", "rabbit", name, "timeline", period],
    queryFn: () => read("/timeline", { rabbit: name, since: since() }),
  });
  const outages = data?.outages.length ?? 0;
  return (
    <Panel
      title={`Last ${period}`}
      subtitle={data && availabilityText(data.seconds)}
      aside={
        <>
          <button type="button" className="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {outages > 0 ? plural(outages, "outage") : "Details"}
          </button>
          <Link href={withQuery("/audit", { rabbit: name })}>History</Link>
        </>
      }
    >
      <PanelBody className="isolate space-y-2">
        <Failure error={error} />
        {data ? <TimelineStrip {...data} /> : !error && <div className="h-3.5 rounded-sm bg-well" />}
        {isOpen && (
          <div className="flex flex-wrap items-center justify-between gap-2">
            {data && <TimelineLegend {...data} />}
            <select
              aria-label="Period"
              className="field ml-auto"
              value={period}
              onChange={({ target }) => setPeriod(target.value as PeriodName)}
            >
              {Object.keys(PERIODS).map((one) => (
                <option key={one} value={one}>
                  Last {one}
                </option>
              ))}
            </select>
          </div>
        )}
      </PanelBody>
      {isOpen && data && outages > 0 && <OutageList {...data} />}
    </Panel>
  );
}
