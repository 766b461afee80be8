import { idOf } from "@/lib/model/problems/problem";
import { useRead } from "@/components/live/hooks";
import { NoteBox, ProblemControls } from "@/components/problems/controls";
import { Notes } from "@/components/problems/notes";
import { Panel, PanelBody } from "@/components/ui/panel";

/** Who is seeing to a stuck job, and what they have found. */
export function StuckNotes({ workflow }: { workflow: string }) {
  const { data } = useRead("activity", "/problems", { code: "job-stuck" });
  const problem = data?.problems.find(({ id }) => id === idOf(workflow, "job-stuck"));
  if (!problem) return null;
  return (
    <Panel
      title="Notes"
      note={!problem.ack && "Nobody has acknowledged it"}
      aside={<ProblemControls problem={problem} />}
    >
      <PanelBody className="space-y-2 empty:hidden">
        <Notes problem={problem} />
        <NoteBox problem={problem} />
      </PanelBody>
    </Panel>
  );
}
