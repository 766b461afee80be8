import { Time } from "@/components/ui/text/time";
import type { Lane as LaneTimes } from "./time-axis";
import { Bar, Marker, type Scale, Ticks, Track } from "./time-track";

/** A chart of the times at which an operation may take rabbits out, with its due time marked. */
export function Lane({ lane: { operation, open, due }, scale, now }: { lane: LaneTimes; scale: Scale; now: number }) {
  const { paused, window } = operation;
  const [next] = open;
  const opensLater = next !== undefined && next.from > now;
  const windowText = next && window && (
    <>
      Its window {opensLater ? "opens" : "closes"} <Time at={opensLater ? next.from : next.until} />
    </>
  );
  return (
    <div>
      <Ticks scale={scale} marks={{ Start: opensLater && !window ? next.from : null, Due: due }} />
      <Track scale={scale}>
        {open.map(({ from, until }) => (
          <Bar
            key={from}
            scale={scale}
            from={from}
            until={until === Infinity && due !== null && due > from ? due : until}
            className={paused ? "text-edge" : "text-held/55"}
          />
        ))}
        {due !== null && <Marker scale={scale} at={due} />}
      </Track>
      <p className="text-xs text-muted empty:hidden">
        {paused ? "It is paused, and starts no rabbit until it is resumed." : windowText}
      </p>
    </div>
  );
}
