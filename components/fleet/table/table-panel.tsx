import { ListChecks } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { Button } from "@/components/ui/controls/button";
import { CopyButton } from "@/components/ui/controls/copy-button";
import { Panel } from "@/components/ui/panel";
import { HostlistDialog } from "@/components/fleet/hostlist-dialog";
import type { Picker } from "@/components/fleet/use-selection";

type Props = {
  rows: FleetRow[];
  shown: FleetRow[];
  searchSummary: ReactNode;
  /** Null while nothing is filtered. */
  onClear: (() => void) | null;
  picker: Picker;
  children: ReactNode;
};

export function TablePanel({ rows, shown, searchSummary, onClear, picker, children }: Props) {
  const [isTyping, setTyping] = useState(false);
  const tools = (
    <div className="flex flex-wrap gap-1">
      {onClear && (
        <Button look="quiet" onClick={onClear}>
          Clear filters
        </Button>
      )}
      <CopyButton label="Copy hostlist" text={() => compressHostlist(shown.map(({ name }) => name))} />
      <Button look="quiet" onClick={() => setTyping(true)}>
        <ListChecks aria-hidden /> Select by hostlist
      </Button>
    </div>
  );
  const subtitle = onClear && (
    <div className="flex flex-wrap gap-x-3">
      <output>
        {shown.length} of {rows.length}
      </output>
      {searchSummary}
    </div>
  );
  return (
    <Panel title="Rabbits" anchor="rabbits" subtitle={subtitle} aside={tools}>
      {children}
      {isTyping && (
        <HostlistDialog rows={rows} onSelect={(names) => picker.replace(names)} onClose={() => setTyping(false)} />
      )}
    </Panel>
  );
}
