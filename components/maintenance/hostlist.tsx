import { useState } from "react";
import { plural } from "@/lib/common/words";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";

const LONGEST_SHOWN = 80;

/** A scattered half of a large fleet fills a screen, so a long list is a count until it is asked for. */
export function Hostlist({ of, noun = "rabbit" }: { of: { name: string }[]; noun?: string }) {
  const [whole, setWhole] = useState(false);
  const hostlist = compressHostlist(of.map(({ name }) => name));
  if (whole || hostlist.length <= LONGEST_SHOWN) return hostlist;
  return (
    <button type="button" className="link" title="Show their names" onClick={() => setWhole(true)}>
      {plural(of.length, noun)}
    </button>
  );
}
