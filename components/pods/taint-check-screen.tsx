"use client";
import { useQuery } from "@tanstack/react-query";
import { parseAsString, useQueryStates } from "nuqs";
import { groupBy } from "@/lib/common/collections";
import { taintText } from "@/lib/model/pods/taints";
import { BOX_LABELS } from "../forms/box-labels";
import { read, withQuery } from "../live/api";
import { usePushed } from "../live/hooks";
import { Button } from "../ui/button";
import { Heading } from "../ui/heading";
import { Hostlist } from "../ui/hostlist";
import { Labelled } from "../ui/labelled";
import { Link } from "../ui/link";
import { Failure } from "../ui/notice";
import { Empty, Panel } from "../ui/panel";
import { submitTo } from "../ui/submit-to";
import { Table } from "../ui/table";
import { TaintResult } from "./taint-result";

const FIELDS = { taint: parseAsString.withDefault(""), targets: parseAsString.withDefault("") };

/** What there is to check before anything has been typed. */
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
    // An answer from earlier must not be shown as new when the same is asked again.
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
