import { Time } from "@/components/ui/text/time";
import type { Lane as LaneTimes } from "./time-axis";
import { Bar, Marker, type Scale, Ticks, Track } from "./time-track";

/** When an operation may take rabbits out, against its due time. */
export function Lane({ lane: { operation, open, due }, scale, now }: { lane: LaneTimes; scale: Scale; now: number }) {
  const { paused, window } = operation;
  const [next] = open;
  return (
    <div>
      <Ticks scale={scale} marks={{ Start: next && next.from > now && !window ? next.from : null, Due: due }} />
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
        {paused
          ? "It is paused, and starts no rabbit until it is resumed."
          : next &&
            window && (
              <>
                Its window {next.from > now ? "opens" : "closes"} <Time at={next.from > now ? next.from : next.until} />
              </>
            )}
      </p>
    </div>
  );
}
