"use client";
import { parseAsString, useQueryStates } from "nuqs";
import { useState } from "react";
import { PeriodForm } from "@/components/history/period-form";
import { useRead } from "@/components/live/hooks";
import { Button } from "@/components/ui/controls/button";
import { Failure } from "@/components/ui/notice";
import { Heading } from "@/components/ui/heading";
import { Empty } from "@/components/ui/panel";
import { submitTo } from "@/components/ui/controls/submit-to";
import { ClosedList } from "./closed-problems";

const VIEW = { since: parseAsString, until: parseAsString, rabbit: parseAsString, cursor: parseAsString };
const WEEK = 7 * 86_400_000;

export function ClosedScreen() {
  const [{ since, until, rabbit, cursor }, setView] = useQueryStates(VIEW, { history: "push" });
  const [weekAgo] = useState(() => new Date(Date.now() - WEEK).toISOString());
  const fields = { closed: "true", since: since ?? (until ? null : weekAgo), until, rabbit, cursor };
  const { data, error } = useRead("activity", "/problems", fields);
  const rabbitBox = (
    <form
      onSubmit={submitTo((given) => setView({ rabbit: given.rabbit ?? null, cursor: null }))}
      className="flex gap-2"
    >
      <input
        key={rabbit}
        name="rabbit"
        aria-label="Rabbits"
        placeholder="Rabbits"
        className="field"
        defaultValue={rabbit ?? ""}
      />
      <Button type="submit">Filter</Button>
    </form>
  );
  return (
    <>
      <Heading title="Closed problems" actions={rabbitBox}>
        that were open in the period
      </Heading>
      <PeriodForm chosen={{ since, until }} onChoose={(period) => void setView({ ...period, cursor: null })} />
      <Failure error={error} />
      {!error &&
        (data?.problems.length ? (
          <ClosedList problems={data.problems} isNamed />
        ) : (
          <Empty>{data ? "No problem of that period has been closed." : "Loading…"}</Empty>
        ))}
      {data?.next && <Button onClick={() => void setView({ cursor: data.next })}>Older ones</Button>}
    </>
  );
}
