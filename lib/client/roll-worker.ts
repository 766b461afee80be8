// `roll --exec`: runs the operator's command for each rabbit that is ready for it, and reports how it went.
import type { ReplyOf } from "@/lib/api/endpoints";
import type { OperationView, StepView } from "@/lib/operations/views";
import { type Consenting, mayAsk, saysYes } from "./consent";
import { Stop } from "./exit";
import { pathOf, type Worker } from "./follow";
import { type Result, runScript } from "./run-script";
import { Refused, type Server } from "./server";
import { say } from "./terminal";

const RUN_AGAIN = "run-again";

export class RollWorker implements Worker {
  /** The rabbits that this client has run the command for. Null while it runs, then the result until Warren has it. */
  readonly #work = new Map<string, Result | null | "reported">();
  /** Work that someone else had begun, and that is left to them. */
  readonly #leftAlone = new Set<string>();
  /** Work that had begun before this client came. What begins later belongs to a client that is alive. */
  #begunEarlier: Set<string> | undefined;

  constructor(
    private readonly server: Server,
    private readonly command: string,
    private readonly options: Consenting,
  ) {}

  get busy(): boolean {
    return [...this.#work.values()].some((state) => state !== "reported");
  }

  async attend(id: string, present: boolean): Promise<OperationView> {
    return this.server.post(pathOf(id, "/attend"), { present });
  }

  /** Whether a rabbit has gone out that would be left without its work, or without word of its check. */
  hasBegun({ rabbits }: OperationView): boolean {
    return rabbits.some(
      ({ name, phase, state }) =>
        phase !== "queued" && phase !== "ended" && state !== "needs-answer" && !this.#leftAlone.has(name),
    );
  }

  async look(operation: OperationView, mayStart: boolean): Promise<void> {
    this.#begunEarlier ??= new Set(operation.rabbits.flatMap(({ name, workStarted }) => (workStarted ? name : [])));
    await this.#report(operation);
    const ready = operation.rabbits.filter(
      ({ name, waitingOn }) => waitingOn === "work" && !this.#work.has(name) && !this.#leftAlone.has(name),
    );
    for (const step of mayStart ? ready : []) {
      if (!step.workStarted || (await this.#mayRunAgain(operation, step))) await this.#start(operation, step);
    }
  }

  async #mayRunAgain({ id }: OperationView, { name, workStarted }: StepView): Promise<boolean> {
    const report = `warren work ${id} ${name} --outcome done|failed`;
    const begun = `${workStarted?.by} began the work on ${name} at ${workStarted?.at}, and no result has come.`;
    if (this.#begunEarlier?.has(name)) {
      if (this.options.accept?.includes(RUN_AGAIN)) return true;
      // Asking would hold up the results of our own commands.
      if (this.busy) return false;
      if (!mayAsk(this.options)) {
        throw new Stop(
          "refused",
          `${begun} It may still be running. Report it with "${report}", or add --accept ${RUN_AGAIN}.`,
        );
      }
      if (await saysYes(`${begun} It may still be running. Run the command again?`)) return true;
    }
    say(`${begun} The roll waits for it: ${report}`);
    this.#leftAlone.add(name);
    return false;
  }

  /** Warren notes the start first, so that of several clients only one runs the command. */
  async #start(operation: OperationView, { name, workStarted }: StepView): Promise<void> {
    const { computeHostlist } = await this.server.get<ReplyOf<"rabbit">>(`/rabbits/${encodeURIComponent(name)}`);
    const claim = { targets: name, outcome: "started", again: workStarted !== null };
    if (!(await this.#tell(operation, claim))) return;
    this.#work.set(name, null);
    const variables = { WARREN_RABBIT: name, WARREN_COMPUTES: computeHostlist, WARREN_OPERATION: operation.id };
    void runScript(this.command, name, variables).then((result) => this.#work.set(name, result));
  }

  async #report(operation: OperationView): Promise<void> {
    for (const [name, result] of this.#work) {
      if (result === null || result === "reported") continue;
      await this.#tell(operation, { targets: name, ...result });
      this.#work.set(name, "reported");
    }
  }

  /** False if the step has moved on, as when it was cancelled or another client was first. */
  async #tell({ id }: OperationView, body: { targets: string } & Record<string, unknown>): Promise<boolean> {
    try {
      await this.server.post(pathOf(id, "/work"), body);
      return true;
    } catch (error) {
      if (!(error instanceof Refused) || error.status !== 409) throw error;
      say(`${body.targets}: ${error.message}`);
      return false;
    }
  }
}
