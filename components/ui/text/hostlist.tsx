"use client";
import { Fragment, useState } from "react";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";
import { withQuery } from "@/components/live/api";
import { Link } from "@/components/ui/controls/link";

const LONGEST_SHOWN = 48;

type Props = {
  /** Names, things with names, or a hostlist. */
  of: string | readonly (string | { name: string })[];
  /**
   * Makes it a link, so set it only for rabbits. One leads to its page, and several to the fleet page, filtered to
   * them.
   */
  link?: boolean;
  /**
   * How many characters to show before a "…" button. The hostlist of a scattered half of a large fleet would fill a
   * screen.
   */
  longest?: number;
};

export const pathOfRabbits = (hostlist: string) =>
  /[[,]/.test(hostlist) ? withQuery("/", { q: hostlist }) : `/rabbits/${encodeURIComponent(hostlist)}`;

/** Draws names of rabbits or computes as a hostlist. Use it for all of them. It wraps and is cut only after a comma. */
export function Hostlist({ of, link, longest = LONGEST_SHOWN }: Props) {
  const [isWhole, setWhole] = useState(false);
  const hostlist =
    typeof of === "string" ? of : compressHostlist(of.map((one) => (typeof one === "string" ? one : one.name)));
  const cutAt = isWhole || hostlist.length <= longest ? 0 : hostlist.lastIndexOf(",", longest) + 1;
  const text = (cutAt ? hostlist.slice(0, cutAt) : hostlist).split(/(?<=,)/).map((piece, at) => (
    <Fragment key={at}>
      {at > 0 && <wbr />}
      <span className="whitespace-nowrap">{piece}</span>
    </Fragment>
  ));
  return (
    <span className={hostlist.includes(",") ? "inline-block max-w-full" : undefined}>
      {link ? <Link href={pathOfRabbits(hostlist)}>{text}</Link> : text}
      {cutAt > 0 && (
        <button type="button" className="link px-1" aria-label="Show all their names" onClick={() => setWhole(true)}>
          …
        </button>
      )}
    </span>
  );
}
