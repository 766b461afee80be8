import { Radio, WifiOff } from "lucide-react";
import { useIsLive, usePushed } from "@/components/live/hooks";
import { Badge } from "@/components/ui/badge";

export function Liveness() {
  const { ready, showable } = usePushed("overview");
  const wordBeforeReady = showable ? "Loading" : "No data";
  return (
    <output className="flex">
      {useIsLive() ? (
        <Badge tone="good" Icon={Radio}>
          Live
        </Badge>
      ) : (
        <Badge tone="bad" Icon={WifiOff}>
          {ready ? "Stale" : wordBeforeReady}
        </Badge>
      )}
    </output>
  );
}
