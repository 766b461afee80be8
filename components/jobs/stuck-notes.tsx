import { idOf } from "@/lib/model/problems/problem";
import { useRead } from "@/components/live/hooks";
import { NoteBox, ProblemControls } from "@/components/problems/controls";
import { Notes } from "@/components/problems/notes";
import { Panel, PanelBody } from "@/components/ui/panel";

/** The notes and the acknowledgement on a stuck job's problem, with the controls to add them. */
export function StuckNotes({ workflow }: { workflow: string }) {
  const { data } = useRead("activity", "/problems", { code: "job-stuck" });
  const problem = data?.problems.find(({ id }) => id === idOf(workflow, "job-stuck"));
  if (!problem) return null;
  return (
    <Panel
      title="Notes"
      subtitle={!problem.ack && "Nobody has acknowledged it"}
      aside={<ProblemControls problem={problem} />}
    >
      <PanelBody className="space-y-2 empty:hidden">
        <Notes problem={problem} />
        <NoteBox problem={problem} />
      </PanelBody>
    </Panel>
  );
}
