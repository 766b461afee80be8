import { useSearchParams } from "next/navigation";
import { type FormEvent, useCallback, useMemo, useSyncExternalStore } from "react";

const CHANGED = "url-state";

function subscribe(notify: () => void) {
  addEventListener(CHANGED, notify);
  return () => removeEventListener(CHANGED, notify);
}

/** The query string as state. It reads the address itself, as Next's copy lags too far behind for a text box. */
export function useUrlState() {
  const rendered = useSearchParams().toString();
  const query = useSyncExternalStore(
    subscribe,
    () => location.search.slice(1),
    () => rendered,
  );
  const values = useMemo(
    () => Object.fromEntries(new URLSearchParams(query)) as Record<string, string | undefined>,
    [query],
  );
  const change = useCallback((changes: Record<string, string | undefined>) => {
    const all = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
    const next = new URLSearchParams(all.flatMap(([key, value]) => (value ? [[key, value]] : []))).toString();
    history.replaceState(null, "", location.pathname + (next && `?${next}`));
    dispatchEvent(new Event(CHANGED));
  }, []);
  return [values, change] as const;
}

/** A submit handler that puts a form's fields in the address. */
export const submitTo =
  (change: (fields: Record<string, string | undefined>) => void) => (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    change(
      Object.fromEntries(
        [...new FormData(event.currentTarget)].map(([name, value]) => [
          name,
          typeof value === "string" ? value : undefined,
        ]),
      ),
    );
  };
