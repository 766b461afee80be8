import { useQuery } from "@tanstack/react-query";
import { memo, useState } from "react";
import { plural } from "@/lib/common/words";
import { read, withQuery } from "@/components/live/api";
import { usePushed } from "@/components/live/hooks";
import { Link } from "@/components/ui/controls/link";
import { Table } from "@/components/ui/table";

/** The NNF release, which expands to the pods' images. It starts open while "versions-differ" is unacknowledged. */
export const Versions = memo(function Versions() {
  const { ready, problems } = usePushed("overview");
  const mixed = problems.find(({ code }) => code === "versions-differ");
  const [open, setOpen] = useState(false);
  const { data } = useQuery({
    queryKey: ["fetched", "versions", mixed?.remedy],
    queryFn: () => read("/versions"),
    enabled: ready,
    refetchInterval: 60_000,
  });
  return (
    <details
      id="versions"
      open={mixed?.ack === null}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
      className="min-w-0 open:w-full open:space-y-1.5"
    >
      <summary className="py-1 text-xs text-muted">NNF {data?.release ?? "versions"}</summary>
      {data?.unread && <p className="text-muted">{data.unread}</p>}
      {data && (open || mixed) && (
        <Table
          noun="NNF pods"
          items={data.images}
          columns={{
            Pod: ({ name }) => name,
            Image: ({ images }) => <code className="text-xs wrap-anywhere">{images}</code>,
            On: ({ count, rabbits }) => <Link href={withQuery("/", { q: rabbits })}>{plural(count, "rabbit")}</Link>,
          }}
        />
      )}
    </details>
  );
});
