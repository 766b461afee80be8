"use client";
import { useQuery } from "@tanstack/react-query";
import { parseAsString, useQueryStates } from "nuqs";
import { groupBy } from "@/lib/common/collections";
import { taintText } from "@/lib/model/pods/taints";
import { BOX_LABELS } from "@/components/forms/box-labels";
import { read, withQuery } from "@/components/live/api";
import { usePushed } from "@/components/live/hooks";
import { Button } from "@/components/ui/controls/button";
import { Heading } from "@/components/ui/heading";
import { Hostlist } from "@/components/ui/text/hostlist";
import { Labelled } from "@/components/ui/controls/labelled";
import { Link } from "@/components/ui/controls/link";
import { Failure } from "@/components/ui/notice";
import { Empty, Panel } from "@/components/ui/panel";
import { submitTo } from "@/components/ui/controls/submit-to";
import { Table } from "@/components/ui/table";
import { TaintResult } from "./taint-result";

const FIELDS = { taint: parseAsString.withDefault(""), targets: parseAsString.withDefault("") };

/** The taints that are on the fleet now, offered as links until the user has entered one. */
function TaintsInUse() {
  const uses = usePushed("rows").flatMap(({ name, taints }) =>
    taints.map((taint) => ({ name, taint: taintText(taint) })),
  );
  const items = [...groupBy(uses, ({ taint }) => taint)].map(([taint, rabbits]) => ({ taint, rabbits }));
  return (
    items.length > 0 && (
      <Panel title="Taints on the fleet now">
        <Table
          noun="taints"
          items={items}
          columns={{
            Taint: ({ taint }) => (
              <Link href={withQuery("/taint-check", { taint })} className="link whole">
                {taint}
              </Link>
            ),
            On: ({ rabbits }) => <Hostlist link of={rabbits} />,
          }}
        />
      </Panel>
    )
  );
}

export function TaintCheckScreen() {
  const [asked, setAsked] = useQueryStates(FIELDS);
  const { data, error, dataUpdatedAt, refetch } = useQuery({
    queryKey: ["fetched", "fleet", "/taint-check", asked],
    queryFn: () => read("/taint-check", asked),
    enabled: Boolean(asked.taint),
    // Not cached, or an earlier result would be shown as current when the same taint is checked again.
    gcTime: 0,
  });
  function check({ taint, targets }: Record<string, string | null>) {
    const isSame = taint === asked.taint && (targets ?? "") === asked.targets;
    return isSame ? refetch() : setAsked({ taint, targets });
  }
  const box = (name: keyof typeof FIELDS, placeholder: string) => (
    <input
      key={asked[name]}
      name={name}
      required={name === "taint"}
      defaultValue={asked[name]}
      placeholder={placeholder}
      spellCheck={false}
      autoCapitalize="none"
      className="field"
    />
  );
  return (
    <>
      <Heading title="Taint check">Changes nothing</Heading>
      <form onSubmit={submitTo(check)} className="panel flex flex-wrap items-end gap-3 px-4 py-3">
        <Labelled label={BOX_LABELS.taint} className="grow-2 basis-80">
          {box("taint", "key=value:NoExecute")}
        </Labelled>
        <Labelled label={BOX_LABELS.targets} className="grow basis-48">
          {box("targets", "All")}
        </Labelled>
        <Button type="submit" look="primary">
          Check
        </Button>
      </form>
      <Failure error={error} />
      {!asked.taint && <TaintsInUse />}
      {asked.taint &&
        !error &&
        (data ? <TaintResult check={data} checkedAt={dataUpdatedAt} /> : <Empty>Checking…</Empty>)}
    </>
  );
}
