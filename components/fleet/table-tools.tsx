import { ListChecks } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { FleetRow } from "@/lib/live/messages";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { Button } from "../ui/button";
import { CopyButton } from "../ui/copy-button";
import { SearchBox } from "../ui/search-box";
import { HostlistDialog } from "./hostlist-dialog";
import { type Reading, whatMatched } from "./search";
import type { SetView } from "./use-fleet-view";
import type { Picker } from "./use-selection";

type Props = {
  rows: FleetRow[];
  shown: FleetRow[];
  query: string | null;
  exact: Reading[];
  state: string | null;
  onFilter: SetView;
  picker: Picker;
};

export function TableTools({ rows, shown, query, exact, state, onFilter, picker }: Props) {
  const box = useRef<HTMLInputElement>(null);
  const [typing, setTyping] = useState(false);
  useEffect(() => {
    function jumpToSearch(event: KeyboardEvent) {
      if (
        event.key !== "/" ||
        (event.target instanceof Element && event.target.closest("input:not([type=checkbox]), dialog"))
      )
        return;
      event.preventDefault();
      box.current?.focus();
    }
    addEventListener("keydown", jumpToSearch);
    return () => removeEventListener("keydown", jumpToSearch);
  }, []);

  return (
    <div className="flex flex-wrap items-center gap-2">
      <SearchBox
        ref={box}
        aria-label="Search"
        aria-keyshortcuts="/"
        placeholder="Rabbit, compute, job id, user or reason  ( / )"
        className="w-full sm:w-96"
        value={query}
        onChange={(q, options) => onFilter({ q, anyText: null }, options)}
      />
      <output className="text-muted">{shown.length < rows.length && `${shown.length} of ${rows.length}`}</output>
      {(query || state) && (
        <Button look="quiet" onClick={() => void onFilter({ q: null, anyText: null, state: null })}>
          Clear filters
        </Button>
      )}
      <div className="ml-auto flex gap-1">
        <CopyButton label="Copy hostlist" text={() => compressHostlist(shown.map(({ name }) => name))} />
        <Button onClick={() => setTyping(true)}>
          <ListChecks aria-hidden /> Select by hostlist
        </Button>
      </div>
      <p aria-live="polite" className="w-full text-muted empty:hidden">
        {whatMatched(query ?? "", exact, shown)}
        {exact.length > 0 && !query?.includes("[") && (
          <button type="button" className="link ml-1" onClick={() => void onFilter({ anyText: true })}>
            Show all that contain this text
          </button>
        )}
      </p>
      {typing && (
        <HostlistDialog rows={rows} onSelect={(names) => picker.replace(names)} onClose={() => setTyping(false)} />
      )}
    </div>
  );
}
