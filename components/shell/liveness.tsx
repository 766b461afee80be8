import { Radio, WifiOff } from "lucide-react";
import { useIsLive, usePushed } from "@/components/live/hooks";
import { Badge } from "@/components/ui/badge";

export function Liveness() {
  const { ready, showable } = usePushed("overview");
  return (
    <output className="flex">
      {useIsLive() ? (
        <Badge tone="good" Icon={Radio}>
          Live
        </Badge>
      ) : (
        <Badge tone="bad" Icon={WifiOff}>
          {ready ? "Stale" : showable ? "Loading" : "No data"}
        </Badge>
      )}
    </output>
  );
}
