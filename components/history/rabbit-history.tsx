import { AuditEntries } from "../audit/audit-entries";
import { withQuery } from "../live/api";
import { useRead } from "../live/hooks";
import { Link } from "../ui/link";
import { Failure } from "../ui/notice";
import { Panel } from "../ui/panel";
import { Timeline } from "./timeline";

export function RabbitHistory({ name }: { name: string }) {
  const { data, error } = useRead("activity", "/audit", { rabbit: name, limit: 20 });
  return (
    <>
      <Panel title="Timeline">
        <Timeline name={name} />
      </Panel>
      <Panel title="History" aside={<Link href={withQuery("/audit", { rabbit: name })}>Whole history</Link>}>
        <Failure error={error} />
        <AuditEntries entries={data?.entries} none="The record has no entry for this rabbit." />
      </Panel>
    </>
  );
}
