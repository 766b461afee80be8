"use client";
import { useRead } from "../live/hooks";
import { Failure } from "../ui/notice";
import { Empty } from "../ui/panel";
import { Origin } from "./operation-card";
import { OperationSteps } from "./operation-steps";
import { titleOf } from "./operation-words";
import { Timeline } from "./timeline";

export function OperationScreen({ id }: { id: string }) {
  const { data: operation, error } = useRead("activity", "/operations/{id}", { id });
  if (!operation) return error ? <Failure error={error} /> : <Empty>Loading…</Empty>;
  return (
    <>
      <div className="space-y-1">
        <h1 className="text-xl font-semibold tracking-tight">{titleOf(operation)}</h1>
        <p>
          <Origin operation={operation} />
        </p>
      </div>
      {error && <Failure error={{ message: `This may be out of date: ${error.message}` }} />}
      <OperationSteps operation={operation} />
      <Timeline operations={[operation]} />
    </>
  );
}
