import { useMemo } from "react";
import type { FleetRow } from "@/lib/server/live/messages";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { ActionButtons } from "@/components/maintenance/action-buttons";
import { Button } from "@/components/ui/controls/button";
import { CopyButton } from "@/components/ui/controls/copy-button";
import { Hostlist } from "@/components/ui/text/hostlist";
import { WhenFree } from "./list/when-free";

type Props = { selected: ReadonlySet<string>; shown: FleetRow[]; onClear: () => void };

export function SelectionBar({ selected, shown, onClear }: Props) {
  const hostlist = useMemo(() => compressHostlist(selected), [selected]);
  const hidden = selected.size - shown.filter(({ name }) => selected.has(name)).length;
  return (
    <section
      aria-label="Selection"
      className="panel sticky bottom-3 z-10 order-last flex flex-wrap items-center gap-x-2 gap-y-1 border-edge px-3 py-2 shadow-xl"
    >
      <p className="flex min-w-28 flex-1 flex-wrap gap-x-1 max-sm:basis-full">
        <b>{selected.size} selected</b>
        {hidden > 0 && <span className="text-warn"> ({hidden} hidden by the filter)</span>}{" "}
        <span className="min-w-0 text-muted">
          <Hostlist of={hostlist} longest={32} />
        </span>
      </p>
      <CopyButton label="Copy" text={() => hostlist} />
      <Button look="quiet" onClick={onClear}>
        Clear
      </Button>
      <WhenFree hostlist={hostlist} />
      <ActionButtons targets={hostlist} />
    </section>
  );
}
