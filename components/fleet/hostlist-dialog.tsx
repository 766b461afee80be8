import { useMemo, useState } from "react";
import { unique } from "@/lib/common/collections";
import { plural } from "@/lib/common/words";
import type { FleetRow } from "@/lib/server/live/messages";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { Button } from "@/components/ui/controls/button";
import { Dialog, DialogBody, DialogFooter } from "@/components/ui/controls/dialog";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Labelled } from "@/components/ui/controls/labelled";
import { Notice } from "@/components/ui/notice";
import { readHostlist, searchableOf } from "./search/search";

type Props = { rows: FleetRow[]; onSelect: (names: string[]) => void; onClose: () => void };

export function HostlistDialog({ rows, onSelect, onClose }: Props) {
  const [text, setText] = useState("");
  // Maps each compute's name to its rabbit's name, and each rabbit's name to itself.
  const rabbitOf = useMemo(
    () => new Map(rows.flatMap((row) => searchableOf(row).hosts.map((host) => [host, row.name]))),
    [rows],
  );
  const { names, fault } = readHostlist(text);
  const rabbits = names.filter((name) => rabbitOf.get(name) === name);
  const unknown = names.filter((name) => !rabbitOf.has(name));
  const computes = names.filter((name) => (rabbitOf.get(name) ?? name) !== name);
  const rabbitsOfComputes = unique(computes.flatMap((name) => rabbitOf.get(name) ?? []));
  const leftOut = unknown.length + computes.length;

  return (
    <Dialog title="Select by hostlist" onClose={onClose}>
      <DialogBody>
        <Labelled label="Hostlist">
          <textarea
            className="field font-mono"
            rows={4}
            spellCheck={false}
            placeholder="rabbit[1-4,7], or a name on each line"
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        </Labelled>
        <div aria-live="polite" className="space-y-2 empty:hidden">
          {fault && <Notice tone="bad">{fault}</Notice>}
          {unknown.length > 0 && (
            <Notice tone="bad">
              No rabbit is called <Hostlist of={unknown} />.
            </Notice>
          )}
          {computes.length > 0 && (
            <Notice tone="warn">
              <Hostlist of={computes} /> {computes.length > 1 ? "are computes" : "is a compute"}.{" "}
              <button
                type="button"
                className="link"
                onClick={() => setText(compressHostlist([...rabbits, ...rabbitsOfComputes, ...unknown]))}
              >
                Use {compressHostlist(rabbitsOfComputes)} instead
              </button>
            </Notice>
          )}
          {rabbits.length > 0 && (
            <p>
              Found <Hostlist of={rabbits} />.
            </p>
          )}
        </div>
      </DialogBody>
      <DialogFooter>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          look="primary"
          disabled={rabbits.length === 0}
          onClick={() => {
            onSelect(rabbits);
            onClose();
          }}
        >
          Select {plural(rabbits.length, "rabbit")}
          {leftOut > 0 && `, without the other ${leftOut}`}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
