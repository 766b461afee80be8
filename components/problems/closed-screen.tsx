"use client";
import { parseAsString, useQueryStates } from "nuqs";
import { useState } from "react";
import { PeriodForm } from "../history/period-form";
import { useRead } from "../live/hooks";
import { Button } from "../ui/button";
import { Failure } from "../ui/notice";
import { Heading } from "../ui/heading";
import { Empty } from "../ui/panel";
import { ClosedList } from "./closed-problems";

const VIEW = { since: parseAsString, until: parseAsString, rabbit: parseAsString, cursor: parseAsString };
const WEEK = 7 * 86_400_000;

export function ClosedScreen() {
  const [{ since, until, rabbit, cursor }, setView] = useQueryStates(VIEW, { history: "push" });
  const [weekAgo] = useState(() => new Date(Date.now() - WEEK).toISOString());
  const fields = { closed: "true", since: since ?? (until ? null : weekAgo), until, rabbit, cursor };
  const { data, error } = useRead("activity", "/problems", fields);
  return (
    <>
      <Heading title={rabbit ? `Closed problems of ${rabbit}` : "Closed problems"}>
        Those that were open at some time in the period, newest first.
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
