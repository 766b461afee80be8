"use client";
import { useState } from "react";
import { personText, serviceAccountOf } from "@/lib/common/people";
import type { Credit } from "@/lib/model/outages/outage";
import { unbroken } from "./unbroken";

/** `plain` never draws a button. Set it where a click means something else, such as inside another button. */
type Props = { name: string; plain?: boolean };

/**
 * Draws a person's name. Use it for all of them. A service account is shortened, and a click shows it in full. A name
 * is never truncated, since its end may be all that tells it from another.
 */
export function Person({ name, plain }: Props) {
  const [isWhole, setWhole] = useState(false);
  const text = isWhole ? name : personText(name);
  if (plain || !serviceAccountOf(name)) {
    return (
      <span title={text === name ? undefined : name} className={unbroken(text)}>
        {text}
      </span>
    );
  }
  return (
    <button type="button" title={name} className="whole text-left select-text" onClick={() => setWhole(!isWhole)}>
      {text}
    </button>
  );
}

/** Who made a change: the person, or only the tool ("via kubectl") if the person is not known. */
export const Credited = ({ by, via, plain }: Credit & Pick<Props, "plain">) =>
  by ? <Person name={by} plain={plain} /> : via && <span className={unbroken(via)}>via {via}</span>;
