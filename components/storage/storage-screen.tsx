"use client";
import { CircleCheck, LoaderCircle, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReplyOf } from "@/lib/server/api/endpoints";
import { present } from "@/lib/common/collections";
import { bytes, listed } from "@/lib/common/words";
import { jobIdFor } from "@/lib/model/jobs/job-ids";
import { userText } from "@/lib/model/jobs/job-words";
import { JobLink, Size } from "@/components/jobs/job-cells";
import { JobsHeading, Notices } from "@/components/jobs/jobs-frame";
import { useRead } from "@/components/live/hooks";
import { Badge, type BadgeStyle } from "@/components/ui/badge";
import { Figure, Figures } from "@/components/ui/figures";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Failure } from "@/components/ui/notice";
import { Empty, Panel } from "@/components/ui/panel";
import { Prose } from "@/components/ui/text/prose";
import { Table } from "@/components/ui/table";

type Reply = ReplyOf<"fileSystems">;
type FileSystem = NonNullable<Reply["fileSystems"]>[number];
type FileSystemFields = Pick<FileSystem, "message" | "state"> & Partial<FileSystem>;

function healthOf({ degraded, message, state, warning }: FileSystemFields): BadgeStyle & { children: string } {
  if (degraded) return { tone: "warn", Icon: TriangleAlert, children: "Degraded RAID" };
  if (message) return { tone: "bad", Icon: OctagonAlert, children: "Error" };
  if (warning) return { tone: "warn", Icon: TriangleAlert, children: "At risk" };
  if (state === "Active") return { tone: "good", Icon: CircleCheck, children: "Healthy" };
  return { tone: "held", Icon: LoaderCircle, children: state };
}

const isInTrouble = (one: FileSystemFields) => ["warn", "bad"].includes(healthOf(one).tone);

function Health(one: FileSystemFields) {
  const why = present([one.warning, one.message]).join(" ");
  return (
    <div className="flex max-w-xl flex-wrap gap-x-2">
      <Badge {...healthOf(one)} />
      {one.degradedOn && (
        <p>
          on <Hostlist link of={one.degradedOn} />
        </p>
      )}
      {why && (
        <p className="basis-full text-xs text-muted">
          <Prose text={why} />
        </p>
      )}
    </div>
  );
}

const Users = ({ jobs, mgsFor }: FileSystem) => (
  <>
    {jobs.map((job) => (
      <div key={job.workflow}>
        <JobLink job={job} /> <span className="whole text-muted">{userText(job)}</span>
      </div>
    ))}
    {mgsFor.length > 0 && <p>It is the Lustre MGS of {listed(mgsFor)}.</p>}
    {jobs.length + mgsFor.length === 0 && <span className="text-muted">No job</span>}
  </>
);

/** The sum of the sizes, as a `Figure`'s props. It is unknown if any one size is. */
function totalSize(items: { bytes: number | null }[] | null): { value: string | null; unit?: string } {
  if (!items || items.some((item) => item.bytes === null)) return { value: null };
  const total = items.reduce((sum, item) => sum + (item.bytes ?? 0), 0);
  const [value = null, unit] = total === 0 ? ["None"] : bytes(total).split(" ");
  return { value, unit };
}

function StorageFigures({ fileSystems, leftovers }: Reply) {
  const troubled = fileSystems?.filter(isInTrouble).length ?? null;
  return (
    <Figures>
      <Figure label="Persistent file systems" value={fileSystems?.length ?? null} />
      <Figure label="In trouble" value={troubled} tone={troubled ? "warn" : undefined} />
      <Figure label="Space that they take" {...totalSize(fileSystems)} />
      <Figure
        label="Left behind"
        {...totalSize(leftovers)}
        {...(leftovers?.[0] && { tone: "warn", href: "#leftovers" })}
      />
    </Figures>
  );
}

function FileSystems({ fileSystems }: Reply) {
  return (
    <Table
      noun="persistent file systems"
      items={fileSystems}
      columns={{
        Name: ({ name, fsType }) => (
          <>
            <span className="whole font-medium">{name}</span> <span className="whole text-muted">{fsType}</span>
          </>
        ),
        Health: (fileSystem) => <Health {...fileSystem} />,
        Owner: (fileSystem) => <span className="whole">{userText(fileSystem)}</span>,
        Size: (fileSystem) => <Size of={fileSystem.bytes} />,
        Rabbits: ({ rabbits }) => (rabbits === null ? <Size of={null} /> : rabbits && <Hostlist link of={rabbits} />),
        "Used by": (fileSystem) => <Users {...fileSystem} />,
      }}
    />
  );
}

const Leftovers = ({ leftovers }: Reply) => (
  <Panel title="Leftover storage" subtitle="Nothing frees it by itself" anchor="leftovers">
    <Table
      noun="leftovers"
      items={leftovers}
      columns={{
        "Left by": ({ name, kind }) =>
          kind === "workflow" ? (
            <>
              Job <JobLink job={{ workflow: name, jobId: jobIdFor(name) }} />
            </>
          ) : (
            <>
              File system <span className="whole font-medium">{name}</span>
            </>
          ),
        Size: (leftover) => <Size of={leftover.bytes} />,
        Rabbits: ({ rabbits }) => <Hostlist link of={rabbits} />,
      }}
    />
  </Panel>
);

const SystemStorage = ({ systemStorage }: Reply) => (
  <Panel title="System storage">
    <Table
      noun="system storage"
      items={systemStorage}
      columns={{
        Name: ({ name }) => <span className="whole font-medium">{name}</span>,
        Health: ({ ready, message }) => <Health message={message} state={ready ? "Active" : "Not ready yet"} />,
      }}
    />
  </Panel>
);

export function StorageScreen() {
  const { data, error } = useRead("jobs", "/file-systems");
  return (
    <>
      <JobsHeading title="File systems" tab="File systems" />
      <Failure error={error} />
      <Notices texts={data?.notices} />
      {!data && !error && <Empty>Loading…</Empty>}
      {data && (
        <>
          <StorageFigures {...data} />
          <FileSystems {...data} />
          <div className="grid items-start gap-3 empty:hidden lg:auto-cols-fr lg:grid-flow-col">
            {data.leftovers?.length !== 0 && <Leftovers {...data} />}
            {Boolean(data.systemStorage?.length) && <SystemStorage {...data} />}
          </div>
        </>
      )}
    </>
  );
}
