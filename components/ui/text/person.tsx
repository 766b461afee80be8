"use client";
import { useState } from "react";
import { personText, serviceAccountOf } from "@/lib/common/people";
import type { Credit } from "@/lib/model/outages/outage";
import { unbroken } from "./unbroken";

/** `plain` is for a place that takes no click of its own, such as the inside of a button. */
type Props = { name: string; plain?: boolean };

/** Every person's name on every page. It is never cut, as the end of a name may be all that tells it from another. */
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

/** Where only the tool is known, it names that, and guesses no further. */
export const Credited = ({ by, via, plain }: Credit & Pick<Props, "plain">) =>
  by ? <Person name={by} plain={plain} /> : via && <span className={unbroken(via)}>via {via}</span>;
