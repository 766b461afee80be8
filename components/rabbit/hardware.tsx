import { Check, X } from "lucide-react";
import { present } from "@/lib/common/collections";
import { bytes } from "@/lib/common/words";
import type { RabbitDetail } from "@/lib/rabbits/views";
import { Empty, Section } from "../ui/section";
import { Ago } from "../ui/time";

type Part = { name: string; status: string; detail?: string };

/** The status is spelt out only where it is not Ready, so that a fault stands out. */
function Parts({ title, parts, aside }: { title: string; parts: Part[]; aside?: string }) {
  const ready = parts.filter(({ status }) => status === "Ready").length;
  return (
    <Section
      title={title}
      aside={
        <span className="text-muted">
          {present([parts.length > 0 && `${ready} of ${parts.length} ready`, aside]).join(" · ")}
        </span>
      }
    >
      {parts.length === 0 ? (
        <Empty>None reported.</Empty>
      ) : (
        <ul className="panel grid grid-cols-2 gap-x-3 gap-y-1 px-3 py-2">
          {parts.map(({ name, status, detail }, at) => (
            <li
              key={at}
              title={detail}
              className={`flex min-w-0 items-start gap-1 wrap-anywhere ${status === "Ready" ? "" : "font-medium text-bad"}`}
            >
              {status === "Ready" ? (
                <Check aria-label="Ready" className="mt-0.75 size-3.5 shrink-0 text-good" />
              ) : (
                <X aria-hidden className="mt-0.75 size-3.5 shrink-0" />
              )}
              <span>
                {name}
                {status !== "Ready" && (
                  <>
                    {" "}
                    {status} <span className="block text-xs font-normal text-muted">{detail}</span>
                  </>
                )}
              </span>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

export function Hardware({
  rabbit: { computes, drives, capacity, allocated, conditions, states },
}: {
  rabbit: RabbitDetail;
}) {
  const slots = drives.map(({ slot, status, model, serialNumber, capacity: size, wearLevel }) => ({
    name: `Slot ${slot}`,
    status,
    detail: present([
      model,
      serialNumber,
      size !== undefined && bytes(size),
      wearLevel !== undefined && `wear ${wearLevel}%`,
    ]).join(", "),
  }));
  const use =
    capacity === null
      ? "capacity unknown"
      : allocated === null
        ? bytes(capacity)
        : `${bytes(allocated)} of ${bytes(capacity)} used`;
  return (
    <>
      {(states.includes("offline") || states.includes("no-node")) && (
        <Empty>The rabbit is down. Its links and drives are as it last reported them.</Empty>
      )}
      <Parts title="Computes" parts={computes} />
      <Parts title="Drives" parts={slots} aside={use} />
      {conditions.length > 0 && (
        <Section title="Node conditions">
          <ul className="panel space-y-1 px-3 py-2">
            {conditions.map(({ type, status, since }) => (
              <li key={type} className="flex justify-between gap-2 wrap-anywhere">
                <span className={(type === "Ready") === (status === "True") ? "" : "font-medium text-warn"}>
                  {type}={status}
                </span>
                <span className="text-muted">{since && <Ago time={since} />}</span>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}
